// What the pool calls in each worker.
import { deserialize, serialize } from 'node:v8'
import { messageOf, PlainRecord } from '@tidemark/shared'
import type { Job, Result, Thrown } from './messages.ts'

const MOST_CAUSES = 4

// The pool does not notice a worker that exits, so its call would hang.
process.exit = (code): never => {
  throw new Error(`A handler in a worker called process.exit(${code ?? ''})`)
}

export default async function run({ module, call, sends }: Job): Promise<Result> {
  try {
    const loaded = await import(module)
    const handler = loaded.default?.default ?? loaded.default
    if (typeof handler !== 'function') throw new Error('its default export must be a function')
    if (call === undefined) return { outputs: [] }
    const { topic, partition, offset, timestampMs, key, value, headers, attempt } = deserialize(call)
    const outputs: Uint8Array[] = []
    const send = (record: unknown): void => {
      if (!sends)
        throw new Error("context.send needs the options delivery: 'exactly-once' and transactionalId")
      outputs.push(serialize(record))
    }
    // The worker is ended where a signal would be aborted.
    const { signal } = new AbortController()
    await handler(new PlainRecord(topic, partition, offset, timestampMs, key, value, headers), {
      attempt,
      signal,
      send,
    })
    return { outputs }
  } catch (error) {
    return { thrown: describe(error, 0) }
  }
}

function describe(error: unknown, depth: number): Thrown {
  if (!(error instanceof Error)) return { message: messageOf(error), fields: {} }
  const { name, stack, code, delayMs, cause } = error as Error & { code?: unknown; delayMs?: number | null }
  return {
    message: error.message,
    fields: { name, stack, ...(typeof code === 'string' || typeof code === 'number' ? { code } : {}) },
    delayMs: name === 'GiveUp' || name === 'RetryAfter' ? delayMs : undefined,
    cause: cause === undefined || depth === MOST_CAUSES ? undefined : describe(cause, depth + 1),
  }
}
