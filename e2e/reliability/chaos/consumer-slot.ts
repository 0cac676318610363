import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { runWhenOrphaned } from '../../support/kafka/watchdog.ts'
import { plainProgram } from '../limits/plain-program.ts'

/** A place for one consumer process. An exit that nobody asked for is reported, and the process replaced. */
export class ConsumerSlot {
  readonly #args: string[]
  readonly #report: (problem: string) => void
  #child: ChildProcess | undefined

  constructor(program: URL, args: string[], report: (problem: string) => void) {
    this.#args = [plainProgram(program), ...args]
    this.#report = report
  }

  start(): void {
    if (this.#child !== undefined) return
    const child = spawn(process.execPath, this.#args, { stdio: 'inherit' })
    const standDown = runWhenOrphaned(['kill', '-9', String(child.pid)])
    this.#child = child
    child.once('exit', (code, signal) => {
      standDown()
      if (this.#child !== child) return
      this.#report(`Consumer process ${child.pid} ended by itself with ${code ?? signal}`)
      this.#child = undefined
      this.start()
    })
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.#child?.kill(signal)
  }

  /** After SIGTERM the process has to close its client and then exit with nothing left open. */
  async end(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    const child = this.#child
    if (child === undefined) return
    this.#child = undefined
    const exited = once(child, 'exit')
    const deadline = setTimeout(() => child.kill('SIGKILL'), 60_000)
    child.kill(signal)
    const [code, endedBy] = await exited
    clearTimeout(deadline)
    if (signal === 'SIGTERM' && code !== 0)
      this.#report(`Consumer process ${child.pid} did not close cleanly: ${code ?? endedBy}`)
  }
}
