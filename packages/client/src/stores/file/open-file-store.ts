import { join } from 'node:path'
import { KafkaError, makeFolder, messageOf } from '@tidemark/shared'
import type { FileOffsetStoreOptions } from '../file-store.ts'
import type { OffsetStoreContext, OpenOffsetStore } from '../offset-store.ts'
import { type Entries, PositionTable } from '../position-table.ts'
import { serialStore } from '../serial-store.ts'
import { storeError } from '../store-error.ts'
import { FolderLock } from './folder-lock.ts'
import { folderName } from './folder-name.ts'
import { OffsetFiles } from './offset-files.ts'

export async function openFileStore(
  { directory, instanceId, whenCorrupt = 'fail' }: FileOffsetStoreOptions,
  context: OffsetStoreContext,
): Promise<OpenOffsetStore> {
  const { groupId } = context
  const folder = join(directory, folderName(groupId), folderName(instanceId))
  const files = new OffsetFiles(folder, { groupId, instanceId }, context)
  const failing =
    (verb: 'open' | 'read' | 'save') =>
    (cause: unknown): never => {
      if (cause instanceof KafkaError) throw cause
      const message = `Cannot ${verb} the offsets of group '${groupId}' in ${folder}: ${messageOf(cause)}`
      // A failed save may have replaced one copy of the two.
      throw storeError(message, { groupId, cause, outcomeUnknown: verb === 'save' })
    }

  if (context.readOnly) {
    // The owner replaces a file by one rename, so each read sees a whole save, and the latest.
    const current = async (): Promise<PositionTable> => {
      const entries = await files.read('fail').catch(failing('read'))
      if (entries === null) context.logger.info({ groupId, folder }, `There is no offset file in ${folder}`)
      return new PositionTable(entries ?? new Map())
    }
    return serialStore(context, {
      load: async (partitions) => (await current()).load(partitions),
      list: async () => (await current()).list(),
      save: () => undefined,
      close: () => undefined,
    })
  }

  await makeFolder(folder).catch(failing('open'))
  const lock = await FolderLock.acquire(folder, context).catch(failing('open'))
  let entries: Entries
  try {
    await files.removeTemporaries()
    entries = (await files.read(whenCorrupt)) ?? new Map()
    // This write proves the folder writable before a record is handled, and repairs a damaged copy.
    await files.write(entries, lock)
  } catch (error) {
    await lock.release()
    return failing('open')(error)
  }
  const table = new PositionTable(entries)
  return serialStore(context, {
    load: (partitions) => table.load(partitions),
    list: () => table.list(),
    save: (positions) => table.save(positions, (next) => files.write(next, lock).catch(failing('save'))),
    close: () => lock.release(),
  })
}
