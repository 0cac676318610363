const LEAST_BYTES = 16 * 1024
/** The size that a library puts in front of its output. */
const PREFIX_BYTES = 4

/**
 * Frees a part of a compressor's output once it has been copied. Left to V8, a stream of them brings on a full
 * collection every few megabytes. A part that shares its memory is left alone, and so is any on Node 20.
 */
export function freeOutput({ buffer, length }: Buffer): void {
  if (length < LEAST_BYTES || buffer.byteLength > length + PREFIX_BYTES) return
  const memory = buffer as { transfer?(length: number): ArrayBuffer }
  memory.transfer?.(0)
}
