import { randomBytes } from 'node:crypto'
import { access, constants, realpath, rm, stat, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { replaceFile, systemClock } from '@tidemark/shared'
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
  let temporary: string | undefined
  try {
    if (existing !== null && !existing.isFile()) return await writeFile(path, text)
    const target = existing ? await realpath(path) : path
    temporary = `${target}.${randomBytes(4).toString('hex')}.tmp`
    await writeFile(temporary, text, { flag: 'wx', flush: true, mode: existing?.mode })
    await replaceFile(temporary, target, systemClock)
  } catch (cause) {
    if (temporary !== undefined) await rm(temporary, { force: true }).catch(() => undefined)
    throw fileError('write', path, cause)
  }
}
