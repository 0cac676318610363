import { resolve } from 'node:path'
import { checkOptions, nonEmptyText } from '@tidemark/shared'
import * as v from 'valibot'
import { builtIn } from './built-in.ts'
import type { OffsetStore } from './offset-store.ts'

/** Options of {@link fileOffsetStore}. */
export interface FileOffsetStoreOptions {
  /** A folder on a disk that outlives the process. It is created if it is missing. */
  directory: string
  /** The name of this instance. It must be the same after a restart, so not a process id or an IP address. */
  instanceId: string
  /** What to do when the file and its backup are both damaged: `'fail'` (the default), or start afresh. */
  whenCorrupt?: 'fail' | 'reset'
}

const schema = v.strictObject({
  directory: nonEmptyText,
  instanceId: nonEmptyText,
  whenCorrupt: v.optional(v.picklist(['fail', 'reset'])),
})

/** Keeps positions in a checksummed file with a backup, which one process at a time may write. */
export function fileOffsetStore(options: FileOffsetStoreOptions): OffsetStore {
  checkOptions('fileOffsetStore', schema, options)
  // A later change of the working directory must not move the offsets.
  const settled = { ...options, directory: resolve(options.directory) }
  return builtIn({
    scope: 'instance',
    open: async (context) => (await import('./file/open-file-store.ts')).openFileStore(settled, context),
  })
}
