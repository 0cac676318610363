import { type Launch, type Started, start } from './launch.ts'
import type { Delivery, FromHost, Handling, HostCalls } from './messages.ts'

/** A call in progress. Cases poll it, so that every wait has the same limit and the same failure. */
export interface Call<Value = unknown> {
  state: 'pending' | 'resolved' | 'rejected'
  value?: Value
  error?: string
}

const KEPT_OUTPUT = 400
const PIPE_GRACE_MS = 1000

/** One consumer or producer of the client under test, in a process of its own. Its handler runs here, in the suite. */
export class ClientProcess {
  /** Every record that the handler was called with, in order. */
  readonly deliveries: Delivery[] = []
  handler: (delivery: Delivery) => Handling | Promise<Handling> = () => undefined
  onRevoked: () => unknown = () => {}
  lossReports = 0
  closedInHandler = false
  /** Why the client stopped for good, if it has. */
  stoppedBy: string | null = null
  hasExited = false
  readonly #process: Started
  readonly #exit: Promise<void>
  readonly #calls = new Map<number, Call>()
  #nextId = 0
  #isKilled = false
  #output = ''

  constructor(launch: Launch) {
    const onBadMessage = (problem: string): void => {
      this.stoppedBy ??= problem
      this.#process.kill()
    }
    this.#process = start(launch, (message) => void this.#receive(message), onBadMessage)
    const { child } = this.#process
    child.stderr?.on('data', (chunk) => {
      this.#output = (this.#output + chunk).slice(-KEPT_OUTPUT)
    })
    this.#exit = new Promise((resolve) => {
      const end = (reason: string): void => {
        this.hasExited = true
        this.stoppedBy ??= reason
        for (const call of this.#calls.values())
          Object.assign(call, { state: 'rejected', error: this.stoppedBy })
        resolve()
      }
      child.on('error', (error) => end(error.message))
      child.on('exit', () => {
        void this.kill()
        // A process that has left the group can hold the pipes open.
        setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe?.destroy()), PIPE_GRACE_MS).unref()
      })
      // Its last words may still be in the pipe at the exit.
      child.on('close', (code, signal) =>
        end(`its process ended with ${signal ?? `status ${code}`}. ${this.#output}`.trim()),
      )
    })
  }

  /** The id of its process group. */
  get pid(): number {
    return this.#process.child.pid ?? -1
  }

  call<Name extends keyof HostCalls>(
    method: Name,
    ...args: Parameters<HostCalls[Name]>
  ): Call<ReturnType<HostCalls[Name]>> {
    if (this.hasExited) return { state: 'rejected', error: this.stoppedBy ?? '' }
    const call: Call<ReturnType<HostCalls[Name]>> = { state: 'pending' }
    this.#calls.set(++this.#nextId, call)
    this.#process.send({ type: 'call', id: this.#nextId, method, args })
    return call
  }

  /** The offsets delivered from one partition, in order. */
  offsets(partition = 0): number[] {
    return this.deliveries.filter((delivery) => delivery.partition === partition).map(({ offset }) => offset)
  }

  kill(): Promise<void> {
    if (!this.#isKilled) this.#process.kill()
    this.#isKilled = true
    return this.#exit
  }

  async #receive(message: FromHost): Promise<void> {
    if (message.type === 'result') {
      const { id, value } = message
      const error = message.error ?? undefined
      Object.assign(this.#calls.get(id) ?? {}, {
        state: error === undefined ? 'resolved' : 'rejected',
        value,
        error,
      })
      this.#calls.delete(id)
    } else if (message.type === 'record') {
      this.deliveries.push(message.delivery)
      const pending = this.handler(message.delivery)
      // An immediate answer is sent at once, so that it precedes any call that the delivery prompts.
      const handling = pending instanceof Promise ? await pending.catch(() => 'throw' as const) : pending
      this.#process.send({ type: 'answer', id: message.id, handling })
    } else if (message.type === 'revoked') {
      await Promise.allSettled([this.onRevoked()])
      this.#process.send({ type: 'answer', id: message.id, handling: undefined })
    } else if (message.type === 'stopped') this.stoppedBy ??= message.error
    else if (message.type === 'lost') this.lossReports++
    else if (message.type === 'closed-in-handler') this.closedInHandler = true
  }
}
