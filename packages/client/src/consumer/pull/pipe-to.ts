import { Socket } from 'node:net'
import { Duplex, finished, type Writable } from 'node:stream'
import { invalidArgument, type KafkaError } from '@tidemark/shared'
import { abortable, follow } from '../../async/signals.ts'

type HandleBatch<R> = (work: (records: R[]) => unknown, signal: AbortSignal) => Promise<boolean>

export function notAStream(): KafkaError {
  return invalidArgument(
    'A consumer cannot be the source of a stream pipeline, whose buffers hide which records were written. Use consumer.pipeTo(writable)',
  )
}

/** Writes batch after batch until the consumer closes. A batch is finished once the stream has called back for all of it. */
export async function pipeTo<R>(
  handleBatch: HandleBatch<R>,
  writable: Writable,
  { map = (record): unknown => record, signal }: { map?: (record: R) => unknown; signal?: AbortSignal },
): Promise<void> {
  if (typeof writable?.write !== 'function' || typeof map !== 'function')
    throw invalidArgument('pipeTo needs a writable stream, and "map" must be a function')
  if (writable instanceof Duplex && !(writable instanceof Socket))
    throw invalidArgument(
      'pipeTo needs the stream that stores the records, since a transform only passes them on. Do its work in "map"',
    )
  const stop = new AbortController()
  const unlink = follow(stop, signal)
  let broken: Error | undefined
  const unlisten = finished(writable, { readable: false }, (error) => {
    broken = error ?? invalidArgument('The stream given to pipeTo has ended')
    stop.abort()
  })
  const write = (chunk: unknown): Promise<void> =>
    new Promise((resolve, reject) => writable.write(chunk, (error) => (error ? reject(error) : resolve())))
  const writeAll = (records: R[]): Promise<unknown> =>
    Promise.all(records.map((record) => map(record)).map(write))
  try {
    while (await handleBatch((records) => abortable(writeAll(records), stop.signal), stop.signal));
  } catch (error) {
    throw broken ?? error
  } finally {
    unlink()
    // A stream that has failed is yet to emit the error that this call reports.
    if (!writable.errored) unlisten()
  }
}
