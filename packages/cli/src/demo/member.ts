import { once } from 'node:events'
import { type Client, type ClientOptions, createClient, type PushConsumer } from '@tidemark/client'
import { silentLogger, systemRuntime } from '@tidemark/shared'
import { severableNetwork } from './severable-network.ts'
import type { Tally } from './tally.ts'

/** Commits by count instead of by time, so that the story is the same on any machine. */
const COMMIT_EVERY = 200
const NO_TIMED_COMMITS_MS = 3_600_000

export interface MemberOptions {
  name: string
  connection: ClientOptions
  groupId: string
  topic: string
  sessionTimeoutMs: number
  tally: Tally
  /** Loses the network and stops working after this many orders. */
  cutOffAfter?: number
}

/** One member of the demo's group, with a client and a network of its own. */
export class Member {
  readonly name: string
  /** When it was cut off, on the clock of `performance.now()`. */
  cutOffAt: number | null = null
  /** How many orders it had handled at its last commit. */
  committedCalls = 0
  readonly #options: MemberOptions
  readonly #network = severableNetwork(systemRuntime.transport)
  readonly #client: Client
  #consumer: PushConsumer | undefined
  #failure: unknown

  constructor(options: MemberOptions) {
    this.name = options.name
    this.#options = options
    this.#client = createClient({
      ...options.connection,
      clientId: options.name,
      runtime: { ...systemRuntime, transport: this.#network },
      logger: silentLogger,
    })
  }

  /** Throws what stopped the consumer, if anything has. */
  get consumer(): PushConsumer {
    if (this.#consumer === undefined || this.#failure !== undefined) throw this.#failure
    return this.#consumer
  }

  async join(signal: AbortSignal): Promise<void> {
    const { name, groupId, topic, sessionTimeoutMs, tally, cutOffAfter } = this.#options
    this.#consumer = await this.#client.pushConsumer({
      groupId,
      topics: [topic],
      sessionTimeoutMs,
      heartbeatIntervalMs: 200,
      commitIntervalMs: NO_TIMED_COMMITS_MS,
      concurrency: 1,
      signal,
      onRecord: async ({ key }, context) => {
        const calls = tally.callsOf(name)
        if (calls === cutOffAfter) return this.#dropOut(context.signal)
        if (calls - this.committedCalls >= COMMIT_EVERY) {
          await this.consumer.commitSync()
          this.committedCalls = calls
        }
        tally.handle(name, String(key))
      },
    })
    this.#consumer.closed.catch((error: unknown) => {
      this.#failure = error
    })
  }

  isCutOff(): boolean {
    if (this.cutOffAt === null && this.#failure !== undefined) throw this.#failure
    return this.cutOffAt !== null
  }

  partitions(): number[] {
    return this.consumer
      .assignment()
      .map(({ partition }) => partition)
      .sort((a, b) => a - b)
  }

  async close(): Promise<void> {
    // Without a network there is no goodbye to wait for.
    if (this.cutOffAt !== null)
      await this.#consumer?.close({ signal: AbortSignal.abort() }).catch(() => undefined)
    await this.#client.close()
  }

  /** Like a crash: nothing more is handled, and neither a commit nor a goodbye can reach the broker. */
  async #dropOut(abandoned: AbortSignal): Promise<never> {
    this.#network.sever()
    this.cutOffAt ??= performance.now()
    if (!abandoned.aborted) await once(abandoned, 'abort')
    throw abandoned.reason
  }
}
