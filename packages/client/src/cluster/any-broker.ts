import {
  type Address,
  abortedError,
  formatAddress,
  hedge,
  invalidOption,
  KafkaError,
  messageOf,
  parseBrokers,
  type Runtime,
  setDeadline,
  type Timer,
} from '@tidemark/shared'
import { abortable, follow } from '../async/signals.ts'
import { asKafkaError, restate } from './broker-error.ts'
import type { ClientOptions, ClientSettings } from './client-options.ts'
import { givenUp } from './retry.ts'

type BrokersFunction = Extract<ClientOptions['brokers'], () => unknown>
type Timeouts = Pick<ClientSettings, 'bootstrapTimeoutMs' | 'requestTimeoutMs'>

/** A broker that is silent for this long is not waited for alone: the next one is asked too. */
const HEDGE_AFTER_MS = 1000
const MAX_PROBLEMS_SHOWN = 5

/**
 * Asks questions that any broker can answer. It tries the broker that answered last, then the other
 * known ones, then the bootstrap addresses, which is how a cluster is found again after all its brokers moved.
 */
export class AnyBroker {
  readonly #runtime: Runtime
  readonly #source: ClientOptions['brokers']
  #bootstrap: readonly Address[] = []
  #bootstrapIsStale = true
  readonly #timeouts: Timeouts
  readonly #known: () => readonly Address[]
  #favourite: Address | undefined
  /** Set while the first contact is failing. */
  #failing: { since: number; lastAt: number } | undefined

  constructor(
    runtime: Runtime,
    source: ClientOptions['brokers'],
    timeouts: Timeouts,
    known: () => readonly Address[],
  ) {
    this.#runtime = runtime
    this.#source = source
    if (typeof source !== 'function') this.#bootstrap = parseBrokers(source)
    this.#timeouts = timeouts
    this.#known = known
  }

  /** One round over the brokers, giving the first answer. `question` must be harmless to repeat. */
  async ask<T>(
    question: (broker: Address, signal: AbortSignal) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const round = new AbortController()
    const unlink = follow(round, signal)
    const startedAt = this.#runtime.clock.monotonic()
    try {
      if (typeof this.#source === 'function' && this.#bootstrapIsStale)
        await this.#discover(this.#source, round.signal)
      return await this.#race(question, round.signal)
    } catch (error) {
      if (signal?.aborted) throw abortedError(signal)
      this.#bootstrapIsStale = true
      throw this.#favourite === undefined ? this.#firstContactFailed(error as KafkaError, startedAt) : error
    } finally {
      unlink()
      round.abort()
    }
  }

  /** Has the next question go first to the broker after the one that answered last. */
  moveOn(): void {
    const known = this.#known()
    const last = this.#favourite && formatAddress(this.#favourite)
    const at = known.findIndex((broker) => formatAddress(broker) === last)
    this.#favourite = known[(at + 1) % known.length] ?? this.#favourite
  }

  isBootstrap(broker: Address): boolean {
    return this.#bootstrap.some((address) => formatAddress(address) === formatAddress(broker))
  }

  async #discover(source: BrokersFunction, signal: AbortSignal): Promise<void> {
    try {
      this.#bootstrap = await this.#call(source, signal)
    } catch (error) {
      // The addresses from last time may still work, and while they do the function is not waited for again.
      if (this.#bootstrap.length === 0) throw error
    }
    this.#bootstrapIsStale = false
  }

  async #call(source: BrokersFunction, signal: AbortSignal): Promise<Address[]> {
    const { requestTimeoutMs } = this.#timeouts
    let deadline: Timer | undefined
    const listing = new Promise<unknown>((resolve, reject) => {
      deadline = setDeadline(this.#runtime.clock, requestTimeoutMs, () =>
        reject(new Error(`it gave no answer within ${requestTimeoutMs} ms`)),
      )
      Promise.resolve(source()).then(resolve, reject)
    })
    const list = await abortable(listing, signal)
      .catch((cause: unknown) => {
        throw new KafkaError('CONNECTION_FAILED', `The "brokers" function failed: ${messageOf(cause)}`, {
          cause,
          retriable: true,
        })
      })
      .finally(() => deadline?.cancel())
    if (![list].flat().every((entry) => typeof entry === 'string'))
      throw invalidOption('createClient', 'the "brokers" function must return a string or a list of strings')
    return parseBrokers(list as string[])
  }

  #candidates(): Address[] {
    const { random } = this.#runtime
    const rotated = (list: readonly Address[]): Address[] => {
      const start = Math.floor(random.next() * list.length)
      return [...list.slice(start), ...list.slice(0, start)]
    }
    const all = [
      ...(this.#favourite ? [this.#favourite] : []),
      ...rotated(this.#known()),
      ...rotated(this.#bootstrap),
    ]
    return [...new Map(all.map((address) => [formatAddress(address), address])).values()]
  }

  async #race<T>(
    question: (broker: Address, signal: AbortSignal) => Promise<T>,
    signal: AbortSignal,
  ): Promise<T> {
    const attempt = async (broker: Address): Promise<[Address, T]> => [broker, await question(broker, signal)]
    const options = { afterMs: HEDGE_AFTER_MS, signal }
    const [broker, answer] = await hedge(this.#runtime.clock, this.#candidates(), attempt, options).catch(
      (errors: unknown[]) => {
        throw summarize(errors.map(asKafkaError))
      },
    )
    this.#favourite = broker
    return answer
  }

  #firstContactFailed(error: KafkaError, startedAt: number): KafkaError {
    // Retries are at most about a second apart, so after a longer pause this is a new call with its own time.
    const since = this.#failing && startedAt - this.#failing.lastAt < 2000 ? this.#failing.since : startedAt
    const now = this.#runtime.clock.monotonic()
    this.#failing = { since, lastAt: now }
    return now - since >= this.#timeouts.bootstrapTimeoutMs ? givenUp(restate(error, error.message)) : error
  }
}

/** A refusal such as a wrong password says more than a broker that is down. */
function summarize(errors: KafkaError[]): KafkaError {
  const first = errors[0] as KafkaError
  const verdict = errors.find((error) => !error.retriable)
  if (verdict !== undefined || errors.length === 1)
    return restate(verdict ?? first, (verdict ?? first).message, { outcomeUnknown: false })
  const problems = errors.slice(0, MAX_PROBLEMS_SHOWN).map((error) => error.message)
  return new KafkaError(
    'CONNECTION_FAILED',
    `None of ${errors.length} brokers answered. ${problems.join('. ')}`,
    {
      cause: first,
      retriable: true,
    },
  )
}
