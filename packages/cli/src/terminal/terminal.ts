import type { Readable, Writable } from 'node:stream'
import { type Logger, printable, silentLogger } from '@tidemark/shared'
import { Interruption } from './exit-status.ts'

type Output = Writable & { isTTY?: boolean; columns?: number }

interface Input {
  chunks: Readable
  /** A file has an end, so all of it can be checked before any of it is used. */
  isFile: boolean
  isTTY?: boolean
}

/** What a command has of its process. */
export interface Streams {
  /** A function, since opening standard input has a cost that most commands need not pay. */
  stdin(): Input
  stdout: Output
  stderr: Output
  env: Readonly<Record<string, string | undefined>>
  signal: AbortSignal
}

const STYLES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39] } as const
export type Style = keyof typeof STYLES

const ERASE_LINE = '\r\x1b[K'
const ERASE_SCREEN = '\x1b[H\x1b[J'
const TERMINAL_PROGRESS_MS = 100
const LOG_PROGRESS_MS = 5000

/**
 * Results go to standard output and everything else to standard error. Only `write`, `writeError` and `show`
 * pass text through as it is; the other methods escape control characters.
 */
export class Terminal {
  readonly streams: Streams
  /** Aborted by a signal, or when standard output can no longer be written. */
  readonly signal: AbortSignal
  readonly logger: Logger = {
    ...silentLogger,
    warn: (_fields, message) => this.warn(message),
    error: (_fields, message) => this.error(message),
  }
  readonly #output = new AbortController()
  #written: Promise<void> = Promise.resolve()
  #progressAt: number | undefined
  #progressShown = false

  constructor(streams: Streams) {
    this.streams = streams
    this.signal = AbortSignal.any([streams.signal, this.#output.signal])
    streams.stdout.on('error', (error) => this.#outputFailed(error))
    streams.stderr.on('error', () => undefined)
  }

  /** Whether a person is looking at standard output. */
  get interactive(): boolean {
    return this.#isTerminal(this.streams.stdout)
  }

  write(data: string | Uint8Array): void {
    if (this.#output.signal.aborted) return
    this.progress(null)
    this.#written = new Promise((resolve) => {
      this.streams.stdout.write(data, (error) => resolve(error ? this.#outputFailed(error) : undefined))
    })
  }

  /** Resolves once the system has taken everything written, and rejects if it could not. */
  async flush(): Promise<void> {
    await this.#written
    this.#output.signal.throwIfAborted()
  }

  /** Why output was lost, unless its reader merely left. */
  async outputFailure(): Promise<unknown> {
    await this.#written
    const { reason = null } = this.#output.signal
    return reason instanceof Interruption ? null : reason
  }

  /** Prints lines that are already escaped, such as a table's. */
  show(lines: readonly string[]): void {
    if (lines.length > 0) this.write(`${lines.join('\n')}\n`)
  }

  /** Replaces what a terminal shows; elsewhere it appends. */
  redraw(lines: readonly string[]): void {
    if (this.interactive) this.write(ERASE_SCREEN)
    this.show(this.interactive ? lines : [...lines, ''])
  }

  print(line = '', style?: Style): void {
    this.write(`${this.paint(printable(line), style)}\n`)
  }

  paint(text: string, style: Style | undefined, stream: Output = this.streams.stdout): string {
    const { NO_COLOR, FORCE_COLOR } = this.streams.env
    const wanted = FORCE_COLOR ? FORCE_COLOR !== '0' : this.#isTerminal(stream)
    if (style === undefined || NO_COLOR || !wanted) return text
    const [on, off] = STYLES[style]
    return `\x1b[${on}m${text}\x1b[${off}m`
  }

  writeError(text: string): void {
    this.progress(null)
    this.streams.stderr.write(text)
  }

  note(message: string): void {
    this.writeError(`${printable(message)}\n`)
  }

  warn(message: string): void {
    this.writeError(`${this.paint('warning:', 'yellow', this.streams.stderr)} ${printable(message)}\n`)
  }

  error(message: string): void {
    this.writeError(`${this.paint('error:', 'red', this.streams.stderr)} ${printable(message)}\n`)
  }

  /** One line that a terminal overwrites, or a line every few seconds in a log. Null erases it. */
  progress(message: string | null): void {
    const { stderr } = this.streams
    if (message === null) {
      if (this.#progressShown) stderr.write(ERASE_LINE)
      this.#progressShown = false
      return
    }
    const inPlace = this.#isTerminal(stderr)
    // Work that ends soon after its first report shows none.
    this.#progressAt ??= performance.now()
    if (performance.now() - this.#progressAt < (inPlace ? TERMINAL_PROGRESS_MS : LOG_PROGRESS_MS)) return
    this.#progressAt = performance.now()
    this.#progressShown = inPlace
    const line = printable(message)
    stderr.write(inPlace ? ERASE_LINE + line.slice(0, (stderr.columns || 80) - 1) : `${line}\n`)
  }

  /** Shows the time that passes while work runs that cannot report its own progress. */
  async during<T>(activity: string, work: Promise<T>): Promise<T> {
    let seconds = 0
    this.#progressAt = performance.now()
    const timer = setInterval(() => this.progress(`${activity}… ${++seconds} s`), 1000)
    try {
      return await work
    } finally {
      clearInterval(timer)
      this.progress(null)
    }
  }

  #isTerminal(stream: Output): boolean {
    return stream.isTTY === true && this.streams.env.TERM !== 'dumb'
  }

  #outputFailed(error: NodeJS.ErrnoException): void {
    const closed = error.code === 'EPIPE' || error.code === 'ECONNRESET'
    this.#output.abort(
      closed ? new Interruption('SIGPIPE') : new Error(`Cannot write the output: ${error.message}`),
    )
  }
}
