import { readFile, realpath, writeFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import {
  invalidOption,
  KafkaError,
  makeFolder,
  messageOf,
  syncFolder,
  systemErrorCode,
} from '@tidemark/shared'
import { decodeSnapshot, restoreError, type Snapshot } from './snapshot-format.ts'

const READ_PROBLEMS: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }

/** Reads and checks a snapshot from a path or from its bytes. */
export async function openSnapshot(source: string | URL | Uint8Array): Promise<Snapshot> {
  if (source instanceof URL) return openSnapshot(pathOf('startMockCluster', source))
  if (typeof source !== 'string')
    return decodeSnapshot('the snapshot', Buffer.from(source.buffer, source.byteOffset, source.byteLength))
  const name = `the snapshot "${source}"`
  const bytes = await readFile(source).catch((cause: unknown) => {
    throw restoreError(name, READ_PROBLEMS[systemErrorCode(cause)] ?? cause, cause)
  })
  return decodeSnapshot(name, bytes)
}

/** After a crash the path holds the old file or the new one, never a part. A symbolic link is followed. */
export async function writeSnapshotFile(file: string | URL, take: () => Promise<Uint8Array>): Promise<void> {
  const path = pathOf('saveSnapshot', file)
  const bytes = await take()
  const target = await realpath(path).catch(() => resolve(path))
  const { default: writeFileAtomic } = await import('write-file-atomic')
  try {
    await makeFolder(dirname(target))
    // The library's own write stops short, and reports success, when the disk fills.
    await writeFileAtomic(target, '', { tmpfileCreated: (temporary) => writeFile(temporary, bytes) })
    await syncFolder(dirname(target))
  } catch (cause) {
    const reason = systemErrorCode(cause) === 'EISDIR' ? 'it is a folder' : messageOf(cause)
    throw new KafkaError('SNAPSHOT_FAILED', `Cannot write the snapshot "${path}": ${reason}`, { cause })
  }
}

function pathOf(owner: string, file: string | URL): string {
  if (file instanceof URL && file.protocol === 'file:') return fileURLToPath(file)
  if (typeof file === 'string' && file !== '') return file
  throw invalidOption(owner, 'the path must be a file name or a file: URL')
}
