// An append-only file of what happened to records. Each append is one system call that returns before the
// record counts as done, so SIGKILL loses nothing, and processes that share a file give one order of events.
import { openSync, readFileSync, writeSync } from 'node:fs'

export interface Entry {
  id: number
  partition: number
  offset: number
}

/** A divisor of the page size: a write that SIGKILL cuts short ends between entries. */
const ENTRY_BYTES = 16

/** Returns the function that appends. The file stays open until the process ends. */
export function openLedger(path: string): (entries: readonly Entry[]) => void {
  const file = openSync(path, 'a')
  return (entries) => {
    const bytes = Buffer.alloc(entries.length * ENTRY_BYTES)
    for (const [index, { id, partition, offset }] of entries.entries()) {
      bytes.writeUInt32BE(id, index * ENTRY_BYTES)
      bytes.writeUInt32BE(partition, index * ENTRY_BYTES + 4)
      bytes.writeDoubleBE(offset, index * ENTRY_BYTES + 8)
    }
    if (writeSync(file, bytes) !== bytes.length) throw new Error(`A write to ${path} was cut short`)
  }
}

export function* readLedger(path: string): Generator<Entry> {
  const bytes = readFileSync(path)
  for (let at = 0; at < bytes.length; at += ENTRY_BYTES) {
    yield {
      id: bytes.readUInt32BE(at),
      partition: bytes.readUInt32BE(at + 4),
      offset: bytes.readDoubleBE(at + 8),
    }
  }
}
