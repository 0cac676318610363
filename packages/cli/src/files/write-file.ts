import { access, constants, stat, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { fileError } from './text.ts'

/** Finds out before long work that its result could not be saved. */
export async function checkWritable(path: string): Promise<void> {
  const existing = await stat(path).catch(() => null)
  if (existing?.isDirectory()) throw fileError('write', path, { code: 'EISDIR' })
  await access(existing ? path : dirname(path), constants.W_OK).catch((cause) =>
    Promise.reject(fileError('write', path, cause)),
  )
}

/** Replaces a file whole or not at all. A device or a pipe is written in place. */
export async function writeWhole(path: string, text: string): Promise<void> {
  const existing = await stat(path).catch(() => null)
  const { default: writeFileAtomic } = await import('write-file-atomic')
  try {
    if (existing !== null && !existing.isFile()) await writeFile(path, text)
    // The library's own write stops short, and reports success, when the disk fills.
    else await writeFileAtomic(path, '', { tmpfileCreated: (temporary) => writeFile(temporary, text) })
  } catch (cause) {
    throw fileError('write', path, cause)
  }
}
