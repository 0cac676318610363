import { isAbsolute } from 'node:path'
import { pathToFileURL } from 'node:url'
import {
  type ConsumerRecord,
  invalidOption,
  KafkaError,
  type Logger,
  messageOf,
  nativeLibrary,
  optionalInteger,
} from '@tidemark/shared'
import type { Tinypool } from 'tinypool'
import * as v from 'valibot'
import { HandlerVerdict } from '../../../retry/handler-verdict.ts'
import type { OutputContext } from '../exactly-once/options.ts'
import type { HandlerContext } from '../push-consumer.ts'
import type { Job, Result, Thrown } from './messages.ts'
import { threadCode } from './thread-code.ts'

/** Where a handler runs in worker threads. */
export interface WorkerOptions {
  /** The file whose default export is the handler, as a URL or an absolute path. */
  module: URL | string
  /** How many workers run, each on one record at a time. Default: the number of processors. */
  count?: number
}

export const workersSchema: v.GenericSchema = v.strictObject({
  module: v.custom(
    (given) =>
      typeof given === 'string'
        ? isAbsolute(given) || given.startsWith('file:')
        : (given as URL)?.protocol === 'file:',
    "must be an absolute path, or a URL such as new URL('./handler.js', import.meta.url)",
  ),
  count: optionalInteger(1, 1024),
})

export function workerCount({ count }: WorkerOptions): number {
  return count ?? process.getBuiltinModule('node:os').availableParallelism()
}

/** Runs a handler in worker threads. A worker whose call is aborted is ended, and replaced. */
export class WorkerPool {
  readonly #pool: Tinypool
  readonly #module: string
  readonly #sends: boolean

  constructor(options: WorkerOptions, sends: boolean, logger: Logger) {
    // It starts its workers from a file of its own, so a bundler must leave it where it is.
    const library = nativeLibrary<{ Tinypool: typeof Tinypool }>('tinypool')
    if (library === null)
      throw new KafkaError(
        'MISSING_DEPENDENCY',
        'The "workers" option needs the package tinypool. Install it with: npm install tinypool',
      )
    const given = String(options.module)
    const count = workerCount(options)
    this.#module = given.startsWith('file:') ? given : pathToFileURL(given).href
    this.#sends = sends
    this.#pool = new library.Tinypool({
      filename: `data:text/javascript,${encodeURIComponent(threadCode())}`,
      minThreads: count,
      maxThreads: count,
      // Otherwise a worker's timers and sockets stand still between its calls.
      useAtomics: false,
    })
    this.#pool.on('error', (error) =>
      logger.warn({ err: error }, `A worker has ended between calls: ${messageOf(error)}`),
    )
  }

  /** Fails if the module cannot be loaded. */
  async check(): Promise<void> {
    const loads = Array.from({ length: this.#pool.options.maxThreads }, () =>
      this.#run({ module: this.#module }),
    )
    for (const result of await Promise.all(loads))
      if ('thrown' in result)
        throw invalidOption(
          'pushConsumer',
          `option "workers.module" cannot be used: ${result.thrown.message}`,
        )
  }

  readonly handle = async (
    record: ConsumerRecord<unknown, unknown>,
    context: HandlerContext,
  ): Promise<void> => {
    const { serialize, deserialize } = process.getBuiltinModule('node:v8')
    const { attempt, signal, send } = context as HandlerContext & OutputContext
    const call = serialize({ ...record, attempt })
    const result = await this.#run({ module: this.#module, call, sends: this.#sends }, signal)
    if ('thrown' in result) throw restore(result.thrown)
    for (const output of result.outputs) send(deserialize(output))
  }

  close(): Promise<void> {
    return this.#pool.destroy()
  }

  #run(job: Job, signal?: AbortSignal): Promise<Result> {
    return this.#pool.run(job, { signal })
  }
}

function restore({ message, fields, delayMs, cause: described }: Thrown): Error {
  const cause = described && restore(described)
  if (delayMs !== undefined) return new HandlerVerdict(delayMs, cause)
  return Object.assign(new Error(message, cause && { cause }), fields)
}
