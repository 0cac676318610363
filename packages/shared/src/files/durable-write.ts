import { mkdir, open, rename } from 'node:fs/promises'
import { dirname } from 'node:path'
import { type Clock, sleep } from '../runtime/clock.ts'

const RENAME_ATTEMPTS = 10
const RENAME_PAUSE_MS = 50

export function systemErrorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? ''
}

/**
 * Renames, and waits out Windows's refusal while another program, such as a virus scanner, has the target open.
 * The offset store uses this and not a library for atomic writes, because those listen for signals while they
 * write, and then kill a program whose own `process.once('SIGTERM')` had begun to close its consumer.
 */
export async function replaceFile(from: string, to: string, clock: Clock): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await rename(from, to)
    } catch (error) {
      const isBusy =
        process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(systemErrorCode(error))
      if (!isBusy || attempt === RENAME_ATTEMPTS) throw error
      await sleep(clock, RENAME_PAUSE_MS * attempt)
    }
  }
}

/** Makes renames in a folder survive a power cut, on the systems that can sync a folder. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return
  const folder = await open(path, 'r')
  try {
    await folder.sync()
  } catch (error) {
    if (!['EINVAL', 'ENOTSUP'].includes(systemErrorCode(error))) throw error
  } finally {
    await folder.close()
  }
}

/** A new folder is an entry in its parent, which a power cut can lose with everything inside it. */
export async function makeFolder(path: string): Promise<void> {
  const outermost = await mkdir(path, { recursive: true })
  if (outermost === undefined) return
  for (let made = path; made.length >= outermost.length; made = dirname(made)) await syncFolder(dirname(made))
}
