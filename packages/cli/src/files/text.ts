// Reads text files: UTF-8, or UTF-16 behind its byte-order mark, with any line ending.
import { isUtf8 } from 'node:buffer'
import { readFile } from 'node:fs/promises'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { systemErrorCode } from '@tidemark/shared'
import { UsageError } from '../terminal/exit-status.ts'

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such file or folder',
  ENAMETOOLONG: 'the name is too long for a file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
}

export const NOT_TEXT = 'this is not UTF-8 text. Save the file as plain text in UTF-8'

export function lineError(source: string, line: number, problem: string): UsageError {
  return new UsageError(`${source}, line ${line}: ${problem}`)
}

/** Leaves out the system's own message, which repeats the path. */
export function fileError(verb: 'read' | 'write', name: string, cause: unknown): UsageError {
  const code = systemErrorCode(cause)
  return new UsageError(`Cannot ${verb} ${name}: ${CAUSES[code] ?? `the system reports ${code}`}`)
}

/** `name` is what an error calls the file. */
export function readBytes(path: string, name: string = path): Promise<Buffer> {
  return readFile(path).catch((cause) => Promise.reject(fileError('read', name, cause)))
}

/** For a file that holds secrets. Its content is often given in place of its path, so only an evident path is shown. */
export function readSecretFile(path: string): Promise<Buffer> {
  const isEvident =
    /^(?:[a-z]:)?[\p{L}\d ./\\~_-]{1,300}\.(pem|key|crt|cer|der|p12|pfx|jks|properties|conf|config|jsonc?|txt)$/iu
  return readBytes(
    path,
    isEvident.test(path) ? path : 'the file (its name is not shown, in case it is a secret)',
  )
}

/** Gives `\n` between lines, and U+FFFD for each byte that is not text. */
export function decodeLoosely(bytes: Buffer): string {
  return legacyHookDecode(bytes).replace(/\r+\n?/g, (end) =>
    end.endsWith('\n') ? '\n' : '\n'.repeat(end.length),
  )
}

/** Gives `\n` between lines, and refuses bytes that are not text. */
export function decodeText(source: string, bytes: Buffer): string {
  const text = decodeLoosely(bytes)
  const at = text.search(isUtf8(bytes) ? /\0/ : /[\0\uFFFD]/)
  if (at < 0) return text
  throw lineError(source, text.slice(0, at).split('\n').length, NOT_TEXT)
}

export async function readText(path: string): Promise<string> {
  return decodeText(path, await readBytes(path))
}
