import { markAsUntransferable } from 'node:worker_threads'

/**
 * Keeps a transfer list from detaching memory that many records share, as Node does for its own pool of
 * small Buffers. Node 20 then copies it, and later versions throw a DataCloneError.
 */
export function keepFromTransfer(memory: ArrayBufferLike): void {
  try {
    markAsUntransferable(memory)
  } catch {
    // Bun and Deno have the name and not the feature.
  }
}
