import { partitionKey } from '@tidemark/shared'
import type { LogEntry } from '../cluster/offsets-log.ts'
import { counted } from '../terminal/numbers.ts'
import { jsonLine } from '../terminal/wording.ts'

export function movesBackwards(entry: LogEntry): boolean {
  if (entry.type !== 'OffsetCommit' || entry.value === null || entry.previous === null) return false
  return entry.value.offset < entry.previous
}

/** What a record of the offsets topic says, in a few words. */
export function describeEntry(entry: LogEntry): string {
  if (entry.type === 'OffsetCommit') {
    const place = partitionKey(entry.key)
    if (entry.value === null) return `commit  ${place} deleted`
    const back = movesBackwards(entry) ? `, BACKWARDS from ${entry.previous}` : ''
    const metadata = entry.value.metadata === '' ? '' : `, metadata ${jsonLine(entry.value.metadata)}`
    return `commit  ${place} at ${entry.value.offset}${back}${metadata}`
  }
  if (entry.type === 'GroupMetadata') {
    if (entry.value === null) return 'group   deleted'
    const { generation, members } = entry.value
    const names = members.map(({ clientId }) => clientId).sort()
    return `group   generation ${generation}, ${counted(names.length, 'member')}${names.length > 0 ? `: ${names.join(', ')}` : ''}`
  }
  const subject = entry.type
    .replace(/^(Consumer|Share)Group/, '')
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  const member = 'memberId' in entry.key ? ` of ${entry.key.memberId}` : ''
  return `group   ${subject}${member} ${entry.value === null ? 'deleted' : jsonLine(withBase64(entry.value))}`
}

export function entryJson(entry: LogEntry): string {
  return jsonLine({ ...(withBase64(entry) as object), backwards: movesBackwards(entry) })
}

function withBase64(value: unknown): unknown {
  if (Buffer.isBuffer(value)) return value.toString('base64')
  if (Array.isArray(value)) return value.map(withBase64)
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withBase64(item)]))
}
