// Starting a gzip or zstd decoder costs more than a small batch does. Both formats allow streams to follow one
// another, so many batches are decoded in one call. A stream with an unguessable marker goes after each, which shows
// where each output ends, and that each stream ended where its batch does.

export const MARKER_BYTES = 12

/** Several outputs in one piece of memory. Output `n` lies from `bounds[2 * n]` to `bounds[2 * n + 1]`. */
export interface Joined {
  readonly data: Buffer
  readonly bounds: readonly number[]
}

/** `decode` returns null for too much output. So does the result, and also for streams that cannot be joined. */
export function joinedDecoder(
  encode: (marker: Buffer) => Buffer,
  decode: (streams: Buffer, parts: readonly Buffer[], maxBytes: number) => Buffer | null,
): (parts: readonly Buffer[], maxBytes: number) => Joined | null {
  let marker: Buffer | undefined
  let separator: Buffer | undefined
  return (parts, maxBytes) => {
    marker ??= process.getBuiltinModule('node:crypto').randomBytes(MARKER_BYTES)
    separator ??= encode(marker)
    const streams: Buffer[] = []
    for (const part of parts) streams.push(part, separator)
    const data = decode(Buffer.concat(streams), parts, maxBytes)
    if (data === null) return null
    const bounds: number[] = []
    let start = 0
    while (start < data.length) {
      const end = data.indexOf(marker, start)
      if (end < 0) return null
      bounds.push(start, end)
      // A program can see this memory, and must not learn the marker from it.
      for (start = end; start < end + MARKER_BYTES; start++) data[start] = 0
    }
    return bounds.length === 2 * parts.length ? { data, bounds } : null
  }
}
