// docs/offset-stores.md describes this format. Every version must keep the rule for `checksum`, which is
// how a reader tells a newer file from a damaged one.
import { crc32c, partitionKey } from '@tidemark/shared'
import * as v from 'valibot'
import { entrySchema } from '../check-positions.ts'
import type { Entries } from '../position-table.ts'

const VERSION = 1

export interface FileOwner {
  groupId: string
  instanceId: string
}

/** A damaged file may be replaced from its backup. A foreign one is intact, and must be left alone. */
export type FileContent =
  { kind: 'valid'; entries: Entries } | { kind: 'damaged' | 'foreign'; reason: string }

const body = v.object({
  version: v.literal(VERSION),
  groupId: v.string(),
  instanceId: v.string(),
  positions: v.array(entrySchema),
})

export function encodeFile({ groupId, instanceId }: FileOwner, entries: Entries): string {
  const positions = Array.from(entries.values(), (entry) => ({
    ...entry,
    nextOffset: String(entry.nextOffset),
  }))
  const content = { version: VERSION, groupId, instanceId, positions }
  return `${JSON.stringify({ ...content, checksum: checksumOf(content) }, null, 2)}\n`
}

export function decodeFile(owner: FileOwner, bytes: Buffer): FileContent {
  const text = textOf(bytes)
  if (text.trim() === '') return { kind: 'damaged', reason: 'is empty' }
  let content: Record<string, unknown>
  try {
    const { checksum, ...rest } = JSON.parse(text)
    if (checksum !== checksumOf(rest)) return { kind: 'damaged', reason: 'does not match its checksum' }
    content = rest
  } catch {
    return { kind: 'damaged', reason: 'is cut short or is not JSON' }
  }
  if (typeof content.version === 'number' && content.version > VERSION) {
    return { kind: 'foreign', reason: `has format version ${content.version}, which needs a newer Tidemark` }
  }
  const result = v.safeParse(body, content)
  if (!result.success) return { kind: 'damaged', reason: `has no valid "${v.getDotPath(result.issues[0])}"` }
  const { groupId, instanceId, positions } = result.output
  if (groupId !== owner.groupId || instanceId !== owner.instanceId) {
    return { kind: 'foreign', reason: `belongs to instance '${instanceId}' of group '${groupId}'` }
  }
  return { kind: 'valid', entries: new Map(positions.map((entry) => [partitionKey(entry), entry])) }
}

/** Copying a file with Windows tools can add a byte-order mark, or turn it into UTF-16. */
function textOf(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2)
  return new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes)
}

/** Covers the values and not their layout, so reformatting a file does not damage it. */
function checksumOf(content: object): string {
  const canonical = JSON.stringify(content, (_key, value) =>
    typeof value !== 'object' || value === null || Array.isArray(value)
      ? value
      : Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))),
  )
  return crc32c(Buffer.from(canonical)).toString(16).padStart(8, '0')
}
