import { type ChildProcess, spawn } from 'node:child_process'
import { createInterface } from 'node:readline'

export const HEAP_CAP_MB = 128

export interface Ending {
  /** The exit status, or the signal. Running out of heap shows as SIGABRT, and out of time as SIGKILL. */
  status: number | string
  stderr: string
}

/** A Node program under a heap cap and a time limit. It reports in lines of JSON on standard output. */
export class CappedProcess {
  readonly ended: Promise<Ending>
  readonly #child: ChildProcess
  readonly #lines: AsyncIterator<string>

  constructor(nodeArgs: readonly string[], limitMs: number) {
    const child = spawn(
      process.execPath,
      [`--max-old-space-size=${HEAP_CAP_MB}`, '--expose-gc', ...nodeArgs],
      {
        timeout: limitMs,
        killSignal: 'SIGKILL',
      },
    )
    let stderr = ''
    child.stderr.on('data', (chunk) => {
      stderr = `${stderr}${chunk}`.slice(-20_000)
    })
    this.#child = child
    this.#lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
    this.ended = new Promise((resolve) =>
      child.once('close', (code, signal) => resolve({ status: code ?? String(signal), stderr })),
    )
  }

  /** The next report. Throws if the program ends first. */
  async next<T>(): Promise<T> {
    const { done, value } = await this.#lines.next()
    if (!done) return JSON.parse(value) as T
    const { status, stderr } = await this.ended
    throw new Error(`The program ended with ${status}\n${stderr}`)
  }

  tell(line: string): void {
    this.#child.stdin?.write(`${line}\n`)
  }

  async kill(): Promise<void> {
    this.#child.kill('SIGKILL')
    await this.ended
  }
}
