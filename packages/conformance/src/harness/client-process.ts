import { type ChildProcess, fork } from 'node:child_process'
import type { Delivery, FromHost, Handling, HostCalls, ToHost } from './messages.ts'

/** How to start a process that hosts the adapter. */
export interface Launch {
  hostPath: string
  /** A shipped adapter's name, or a module's URL. */
  source: string
  directory: string
  execPath: string
  execArgv: readonly string[]
}

/** A call in progress. Cases poll it, so that every wait has the same limit and the same failure. */
export interface Call<Value = unknown> {
  state: 'pending' | 'resolved' | 'rejected'
  value?: Value
  error?: string
}

const KEPT_OUTPUT = 400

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
  readonly #child: ChildProcess
  readonly #exit: Promise<void>
  readonly #calls = new Map<number, Call>()
  #nextId = 0
  #output = ''

  constructor({ hostPath, source, directory, execPath, execArgv }: Launch) {
    this.#child = fork(hostPath, [source], {
      cwd: directory,
      execPath,
      execArgv: [...execArgv],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.#child.stderr?.on('data', (chunk) => {
      this.#output = (this.#output + chunk).slice(-KEPT_OUTPUT)
    })
    this.#child.on('message', (message: FromHost) => void this.#receive(message))
    this.#exit = new Promise((resolve) => {
      const end = (reason: string): void => {
        this.hasExited = true
        this.stoppedBy ??= reason
        for (const call of this.#calls.values())
          Object.assign(call, { state: 'rejected', error: this.stoppedBy })
        resolve()
      }
      this.#child.on('error', (error) => end(error.message))
      this.#child.on('exit', (code, signal) =>
        end(`its process ended with ${signal ?? `status ${code}`}. ${this.#output}`.trim()),
      )
    })
  }

  call<Name extends keyof HostCalls>(
    method: Name,
    ...args: Parameters<HostCalls[Name]>
  ): Call<ReturnType<HostCalls[Name]>> {
    if (this.hasExited) return { state: 'rejected', error: this.stoppedBy ?? '' }
    const call: Call<ReturnType<HostCalls[Name]>> = { state: 'pending' }
    this.#calls.set(++this.#nextId, call)
    this.#send({ type: 'call', id: this.#nextId, method, args })
    return call
  }

  /** The offsets delivered from one partition, in order. */
  offsets(partition = 0): number[] {
    return this.deliveries.filter((delivery) => delivery.partition === partition).map(({ offset }) => offset)
  }

  kill(): Promise<void> {
    this.#child.kill('SIGKILL')
    return this.#exit
  }

  #send(message: ToHost): void {
    // A message to a dead process fails; its exit is what the case hears of.
    this.#child.send(message, () => {})
  }

  async #receive(message: FromHost): Promise<void> {
    if (message.type === 'result') {
      const { id, value, error } = message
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
      this.#send({ type: 'answer', id: message.id, handling })
    } else if (message.type === 'revoked') {
      await Promise.allSettled([this.onRevoked()])
      this.#send({ type: 'answer', id: message.id, handling: undefined })
    } else if (message.type === 'stopped') this.stoppedBy ??= message.error
    else if (message.type === 'lost') this.lossReports++
    else if (message.type === 'closed-in-handler') this.closedInHandler = true
  }
}
