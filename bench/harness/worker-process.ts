import { type ChildProcess, fork } from 'node:child_process'
import { join } from 'node:path'
import { PEERS_FOLDER } from '../../e2e/support/peers.ts'
import type { ClientName } from '../programs/drivers/driver.ts'
import type { Sample } from '../programs/meter.ts'
import type { Job, Reply } from '../programs/worker.ts'
import { BASELINE_PROGRAMS, PROGRAMS } from './toolchain.ts'

export const REPLY_TIMEOUT_MS = 90_000
const EXIT_TIMEOUT_MS = 3000

/** The Node that runs the programs. */
export interface Launcher {
  execPath: string
  execArgv: string[]
}

/** A program from `bench/programs` in a process of its own. */
export class Program {
  readonly #child: ChildProcess
  readonly #exited: Promise<string>
  #errors = ''

  constructor(launcher: Launcher, name: string, words: string[] = [], folder: string = PROGRAMS) {
    const child = fork(join(folder, `${name}.js`), words, {
      ...launcher,
      env: { ...process.env, TIDEMARK_BENCH_PEERS: PEERS_FOLDER },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    child.stderr?.on('data', (chunk) => {
      this.#errors = (this.#errors + chunk).slice(-2000)
    })
    this.#child = child
    this.#exited = new Promise((resolve) => {
      child.on('error', (error) => resolve(error.message))
      child.once('exit', (code, signal) => resolve(signal ?? `code ${code}`))
    })
  }

  get pid(): number | undefined {
    return this.#child.pid
  }

  /** The program's next message, in answer to `question` if there is one. */
  async hear<T>(question?: object): Promise<T> {
    if (question !== undefined) this.#child.send(question)
    let timer: NodeJS.Timeout | undefined
    return new Promise<T>((resolve, reject) => {
      const fail = (what: string): void => reject(new Error(`${what}\n${this.#errors}`.trim()))
      timer = setTimeout(fail, REPLY_TIMEOUT_MS, `There was no answer in ${REPLY_TIMEOUT_MS} ms`)
      this.#child.once('message', (message) => resolve(message as T))
      void this.#exited.then((how) => fail(`The process ended (${how})`))
    }).finally(() => clearTimeout(timer))
  }

  async close(): Promise<void> {
    if (this.#child.connected) this.#child.disconnect()
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), EXIT_TIMEOUT_MS)
    await this.#exited
    clearTimeout(timer)
  }
}

/** Something that runs jobs with one client. */
export interface Runner {
  run(job: Job): Promise<Sample>
  close(): Promise<void>
}

export class Worker extends Program implements Runner {
  constructor(launcher: Launcher, client: ClientName | 'baseline') {
    const [driver, folder] = client === 'baseline' ? ['tidemark', BASELINE_PROGRAMS] : [client, PROGRAMS]
    super(launcher, 'worker', [driver], folder)
  }

  async run(job: Job): Promise<Sample> {
    const reply = await this.hear<Reply>(job)
    if ('error' in reply) throw new Error(reply.error)
    return reply.sample
  }
}
