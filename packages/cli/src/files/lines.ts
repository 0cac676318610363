// Cuts a stream of bytes into lines, without reading them as text.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'

export interface Line {
  bytes: Buffer
  /** From 1. */
  number: number
}

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>

const LINE_END = /\r*\n|\r/
/** Files that were joined end to end have UTF-8's byte-order mark at each seam. */
const MARKS = /^(?:\xEF\xBB\xBF)+/

/** Gives the complete lines of each chunk as it arrives. */
export async function* splitLines(chunks: Chunks): AsyncGenerator<Line[]> {
  let held: Buffer[] = []
  let number = 0
  // Latin-1 has one character for each byte, so the round trip changes nothing.
  const linesOf = (parts: Buffer[]): Line[] => {
    const lines = Buffer.concat(parts).toString('latin1').split(LINE_END)
    if (lines.at(-1) === '') lines.pop()
    return lines.map((line) => ({ bytes: Buffer.from(line.replace(MARKS, ''), 'latin1'), number: ++number }))
  }
  for await (const chunk of fromUtf16(chunks)) {
    const end = chunk.lastIndexOf(0x0a) + 1
    if (end > 0) {
      yield linesOf([...held, chunk.subarray(0, end)])
      held = []
    }
    held.push(chunk.subarray(end))
  }
  yield linesOf(held)
}

/** Turns a stream that starts with UTF-16's byte-order mark into UTF-8, and passes any other through. */
async function* fromUtf16(chunks: Chunks): AsyncGenerator<Buffer> {
  let start: Buffer | null = Buffer.alloc(0)
  let decoder: InstanceType<typeof TextDecoder> | undefined
  for await (let chunk of chunks) {
    if (start !== null) {
      start = chunk = Buffer.concat([start, chunk])
      if (chunk.length < 2 && !chunk.includes(0x0a)) continue
      const encoding = getBOMEncoding(chunk)
      if (encoding?.startsWith('utf-16')) decoder = new TextDecoder(encoding)
      start = null
    }
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk
  }
  yield start ?? Buffer.from(decoder?.decode() ?? '')
}
