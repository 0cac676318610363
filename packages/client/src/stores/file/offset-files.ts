// The backup is a second copy of the same save, not the save before. An older backup could lack a
// partition, or predate a seek backwards, and recovering from it would then skip records.
import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf, replaceFile, syncFolder, systemErrorCode } from '@tidemark/shared'
import type { OffsetStoreContext } from '../offset-store.ts'
import type { Entries } from '../position-table.ts'
import { storeError } from '../store-error.ts'
import { decodeFile, encodeFile, type FileContent, type FileOwner } from './file-format.ts'
import type { FolderLock } from './folder-lock.ts'

const COPIES = ['offsets.json', 'offsets.json.bak']
const TEMPORARY = /^offsets\.json(\.bak)?\.\d+\.tmp$/

/** The two copies of one instance's positions. */
export class OffsetFiles {
  readonly #folder: string
  readonly #owner: FileOwner
  readonly #context: OffsetStoreContext

  constructor(folder: string, owner: FileOwner, context: OffsetStoreContext) {
    this.#folder = folder
    this.#owner = owner
    this.#context = context
  }

  /** Returns `null` only if neither copy exists. */
  async read(whenCorrupt: 'fail' | 'reset'): Promise<Entries | null> {
    const { groupId, logger } = this.#context
    const fields = { groupId, folder: this.#folder }
    const problems: string[] = []
    const damaged: string[] = []
    for (const name of COPIES) {
      const path = join(this.#folder, name)
      const content = await this.#readCopy(path)
      if (content?.kind === 'valid') {
        if (problems.length > 0)
          logger.warn(fields, `In ${this.#folder}, ${problems[0]}, so its backup is used`)
        return content.entries
      }
      if (content?.kind === 'foreign')
        throw storeError(`The offset file ${path} ${content.reason}`, { groupId })
      problems.push(`${name} ${content?.reason ?? 'is missing'}`)
      if (content) damaged.push(path)
    }
    if (damaged.length === 0) return null
    const damage = `The offsets of group '${groupId}' in ${this.#folder} are lost: ${problems.join(', and ')}.`
    if (whenCorrupt === 'fail') {
      throw storeError(`${damage} Restore a copy, or apply startFrom by setting whenCorrupt: 'reset'.`, {
        groupId,
      })
    }
    for (const path of damaged) await rename(path, `${path}.corrupt`)
    logger.warn(fields, `${damage} The files are kept as *.corrupt, and startFrom applies.`)
    return new Map()
  }

  async write(entries: Entries, lock: FolderLock): Promise<void> {
    const text = encodeFile(this.#owner, entries)
    const paths = COPIES.map((name) => join(this.#folder, name))
    const temporary = (path: string): string => `${path}.${lock.number}.tmp`
    const written = await Promise.allSettled(
      paths.map((path) => writeFile(temporary(path), text, { flush: true })),
    )
    try {
      await lock.assertHeld()
      for (const result of written) if (result.status === 'rejected') throw result.reason
      for (const path of paths) await replaceFile(temporary(path), path, this.#context.runtime.clock)
    } catch (error) {
      await Promise.allSettled(paths.map((path) => rm(temporary(path), { force: true })))
      throw error
    }
    await syncFolder(this.#folder)
  }

  /** Also fences an earlier owner that stalled between its check of the lock and its rename. */
  async removeTemporaries(): Promise<void> {
    for (const name of await readdir(this.#folder)) {
      if (TEMPORARY.test(name)) await rm(join(this.#folder, name), { force: true })
    }
  }

  async #readCopy(path: string): Promise<FileContent | null> {
    try {
      return decodeFile(this.#owner, await readFile(path))
    } catch (error) {
      if (systemErrorCode(error) === 'ENOENT') return null
      if (systemErrorCode(error) === 'EIO')
        return { kind: 'damaged', reason: `cannot be read (${messageOf(error)})` }
      throw error
    }
  }
}
