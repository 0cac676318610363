// Turns bytes into lines, whatever Unicode encoding and line ending they were saved with.
import { readFile } from 'node:fs/promises'
import { TextDecoder } from 'node:util'
import { messageOf } from '@tidemark/shared'
import { UsageError } from '../terminal/exit-status.ts'

export interface Line {
  text: string
  /** From 1. */
  number: number
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
}
const LINE_END = /\r*\n|\r(?!\r*$)/
const ZIP_MAGIC = 0x504b0304
const OLE_MAGIC = 0xd0cf11e0

export function lineError(source: string, line: number, problem: string): UsageError {
  return new UsageError(`${source}, line ${line}: ${problem}`)
}

export function fileError(verb: 'read' | 'write', path: string, cause: unknown): UsageError {
  const reason = CAUSES[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause)
  return new UsageError(`Cannot ${verb} ${path}: ${reason}`, { cause })
}

export function readBytes(path: string): Promise<Buffer> {
  return readFile(path).catch((cause) => Promise.reject(fileError('read', path, cause)))
}

/** A whole file with `\n` between its lines. */
export async function readText(path: string): Promise<string> {
  return decodeText(path, [await readBytes(path)])
}

export async function decodeText(
  source: string,
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
): Promise<string> {
  const pages: string[] = []
  for await (const lines of decodeLines(source, chunks)) pages.push(lines.map(({ text }) => text).join('\n'))
  return pages.join('\n')
}

/** Gives the complete lines of each chunk as it arrives. */
export async function* decodeLines(
  source: string,
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
): AsyncGenerator<Line[]> {
  let encoding: Encoding | undefined
  let held: Buffer[] = []
  let number = 0
  const linesOf = (bytes: Buffer, as: Encoding): Line[] => {
    const texts = decode(source, bytes, as, number).split(LINE_END)
    if (texts.at(-1) === '') texts.pop()
    // Files that were joined end to end have a byte-order mark at each seam.
    return texts.map((text) => ({ text: text.replace(/^\uFEFF+|\r+$/g, ''), number: ++number }))
  }
  for await (const chunk of chunks) {
    held.push(chunk)
    if (!chunk.includes(0x0a)) continue
    const bytes = Buffer.concat(held)
    encoding ??= detectEncoding(source, bytes)
    const end = endOfLastLine(bytes, encoding)
    held = [bytes.subarray(end)]
    if (end > 0) yield linesOf(bytes.subarray(0, end), encoding)
  }
  const rest = Buffer.concat(held)
  if (rest.length > 0) yield linesOf(rest, encoding ?? detectEncoding(source, rest))
}

const NEWLINES = {
  'utf-8': Buffer.of(0x0a),
  'utf-16le': Buffer.of(0x0a, 0),
  'utf-16be': Buffer.of(0, 0x0a),
}
type Encoding = keyof typeof NEWLINES

function detectEncoding(source: string, start: Buffer): Encoding {
  const magic = start.length >= 4 ? start.readUInt32BE() : null
  if (magic === ZIP_MAGIC || magic === OLE_MAGIC)
    throw new UsageError(`${source} is a workbook or an archive, not text. Save it as text, such as CSV`)
  if (magic === 0xfffe0000 || magic === 0xfeff) throw new UsageError(`${source} is UTF-32. Save it as UTF-8`)
  const [first, second] = start
  // Without a mark, UTF-16 shows by the zero byte of its first ASCII character.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le'
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be'
  return 'utf-8'
}

function endOfLastLine(bytes: Buffer, encoding: Encoding): number {
  const newline = NEWLINES[encoding]
  let at = bytes.lastIndexOf(newline)
  while (at > 0 && at % newline.length !== 0) at = bytes.lastIndexOf(newline, at - 1)
  return at < 0 ? 0 : at + newline.length
}

function decode(source: string, bytes: Buffer, encoding: Encoding, linesBefore: number): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes)
  } catch {
    const lines = new TextDecoder(encoding).decode(bytes).split(LINE_END)
    const line = linesBefore + 1 + lines.findIndex((text) => text.includes('\uFFFD'))
    throw lineError(source, line, `the text is not valid ${encoding.toUpperCase()}. Save it as UTF-8`)
  }
}
