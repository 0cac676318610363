import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { EventEmitter } from 'node:events'
import { createInterface } from 'node:readline'
import { kafkaClasspath } from './jars.ts'
import { runWhenOrphaned } from './watchdog.ts'

export interface JavaOptions {
  /** The Kafka release on the class path. */
  version?: string
  /** `fast-start` (the default) stops at the first compiler tier. Benchmarks need `full`. */
  jit?: 'fast-start' | 'full'
  /** The largest heap; 256 by default. */
  heapMb?: number
}

export interface JavaResult {
  /** Null when a signal ended the process. */
  code: number | null
  stdout: string
  stderr: string
}

const KEPT_ERROR_LINES = 200

/** A running JVM. It emits `line` for each line of standard output. */
export class JavaProcess extends EventEmitter<{ line: [string] }> {
  /** Every line of standard output so far. */
  readonly lines: string[] = []
  /** Resolves when the process has ended and its output has been read. */
  readonly exited: Promise<JavaResult>
  readonly #child: ChildProcessWithoutNullStreams
  readonly #errorLines: string[] = []

  constructor(args: string[]) {
    super()
    const child = spawn('java', args)
    this.#child = child
    if (child.pid !== undefined) child.once('exit', runWhenOrphaned(['kill', '-9', String(child.pid)]))
    child.once('error', (error) => this.#errorLines.push(`Could not run java: ${error.message}`))
    // A program may end without reading its input; its exit code tells the rest.
    child.stdin.on('error', () => {})
    createInterface({ input: child.stdout }).on('line', (line) => {
      this.lines.push(line)
      this.emit('line', line)
    })
    createInterface({ input: child.stderr }).on('line', (line) => {
      if (this.#errorLines.push(line) > KEPT_ERROR_LINES) this.#errorLines.shift()
    })
    this.exited = new Promise((resolve) => {
      child.once('close', (code) => resolve({ code, stdout: this.lines.join('\n'), stderr: this.stderr }))
    })
  }

  get pid(): number | undefined {
    return this.#child.pid
  }

  get stdin(): NodeJS.WritableStream {
    return this.#child.stdin
  }

  /** The end of standard error. */
  get stderr(): string {
    return this.#errorLines.join('\n')
  }

  /** The first line of standard output, past or future, that matches. Rejects if the process ends without one. */
  waitForLine(wanted: RegExp | ((line: string) => boolean)): Promise<string> {
    const matches = wanted instanceof RegExp ? (line: string) => line.search(wanted) >= 0 : wanted
    const seen = this.lines.find(matches)
    if (seen !== undefined) return Promise.resolve(seen)
    return new Promise((resolve, reject) => {
      const listener = (line: string): void => {
        if (!matches(line)) return
        this.off('line', listener)
        resolve(line)
      }
      this.on('line', listener)
      void this.exited.then(({ code }) => {
        reject(new Error(`Java ended (code ${code}) before printing ${wanted}\n${this.stderr}`))
      })
    })
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal)
  }

  /** Ends the process, by default letting its shutdown hooks run. */
  stop(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM'): Promise<JavaResult> {
    this.signal(signal)
    this.signal('SIGCONT')
    return this.exited
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop('SIGKILL')
  }
}

/**
 * Starts a JVM with Kafka's jars. `program` is a class name, the path of a `.java` file, or the short name
 * of a class in `org.apache.kafka.tools`, such as `VerifiableConsumer` or `consumer.ConsoleConsumer`.
 */
export async function spawnJava(
  program: string,
  args: string[] = [],
  options: JavaOptions = {},
): Promise<JavaProcess> {
  const isComplete = program.endsWith('.java') || /^(org|kafka|com|io)\./.test(program)
  return new JavaProcess([
    `-Xmx${options.heapMb ?? 256}m`,
    '-XX:-UsePerfData',
    ...(options.jit === 'full' ? [] : ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC']),
    '-Dfile.encoding=UTF-8',
    '-Djava.net.preferIPv4Stack=true',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
    '-cp',
    await kafkaClasspath(options.version),
    isComplete ? program : `org.apache.kafka.tools.${program}`,
    ...args,
  ])
}

/** Runs a program (see `spawnJava`) to its end. Rejects on a failure. */
export async function runJava(
  program: string,
  args: string[] = [],
  options: JavaOptions & { input?: string; timeoutMs?: number } = {},
): Promise<JavaResult> {
  const { timeoutMs = 180_000 } = options
  const java = await spawnJava(program, args, options)
  java.stdin.end(options.input ?? '')
  const deadline = AbortSignal.timeout(timeoutMs)
  deadline.addEventListener('abort', () => java.signal('SIGKILL'))
  const result = await java.exited
  const output = `${result.stdout.slice(-4000)}\n${result.stderr}`
  if (deadline.aborted) throw new Error(`${program} was still running after ${timeoutMs} ms\n${output}`)
  if (result.code !== 0) throw new Error(`${program} ended with code ${result.code}\n${output}`)
  return result
}
