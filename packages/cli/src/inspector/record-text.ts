// Puts the records of `__consumer_offsets` into words.
import {
  type CoordinatorRecord,
  decodeAssignment,
  decodeSkipMap,
  decodeSubscription,
  partitionKey,
  printable,
} from '@tidemark/shared'
import { counted, digits } from '../terminal/numbers.ts'
import { lengthOf } from './partition-view.ts'
import { assignmentText } from './read-cluster.ts'
import { clipped, numberRuns } from './wording.ts'

const MAX_LINE_LENGTH = 300
const MAX_FIELDS_LENGTH = 20_000

/** A topic's name, or the id itself if the topic is gone. */
export type TopicNamer = (topicId: string) => string

export interface RecordText {
  /** What the key names within the group. */
  key: string
  /** Null for a tombstone. */
  value: string | null
  /** Every field, as indented JSON. */
  fields: string
}

export function recordText(record: CoordinatorRecord, nameOf: TopicNamer): RecordText {
  const value = valueText(record, nameOf)
  return {
    key: line(keyText(record)),
    value: value === null ? null : line(value),
    fields: fieldsText(record),
  }
}

/** Bounded, and with control characters spelt out. */
export function line(text: string): string {
  return printable(clipped(text, MAX_LINE_LENGTH))
}

function keyText({ key }: CoordinatorRecord): string {
  if ('topic' in key) return partitionKey(key)
  if ('memberId' in key) return key.memberId
  return 'regularExpression' in key ? key.regularExpression : ''
}

function valueText(record: CoordinatorRecord, nameOf: TopicNamer): string | null {
  const listed = (topics: readonly { topicId: string; partitions: number[] }[]): string =>
    topics.map(({ topicId, partitions }) => `${nameOf(topicId)} ${numberRuns(partitions)}`).join('; ') ||
    'no partitions'
  if (record.value === null) return null
  switch (record.type) {
    case 'OffsetCommit':
      return `offset ${digits(record.value.offset)}${metadataText(record.value.metadata)}`
    case 'GroupMetadata': {
      const { generation, members, protocol } = record.value
      return `generation ${generation}, ${counted(members.length, 'member')}${protocol ? `, ${protocol}` : ''}`
    }
    case 'ConsumerGroupMetadata':
    case 'ShareGroupMetadata':
      return `group epoch ${record.value.epoch}`
    case 'ConsumerGroupPartitionMetadata':
      return record.value.topics.map((each) => `${each.topicName} (${each.numPartitions})`).join(', ')
    case 'ConsumerGroupMemberMetadata': {
      const { clientId, subscribedTopicNames, subscribedTopicRegex } = record.value
      const topics = [...subscribedTopicNames, ...(subscribedTopicRegex ? [`/${subscribedTopicRegex}/`] : [])]
      return `${clientId} subscribes to ${topics.join(', ') || 'nothing'}`
    }
    case 'ConsumerGroupTargetAssignmentMetadata':
    case 'ShareGroupTargetAssignmentMetadata':
      return `assignment epoch ${record.value.assignmentEpoch}`
    case 'ConsumerGroupTargetAssignmentMember':
    case 'ShareGroupTargetAssignmentMember':
      return `is to get ${listed(record.value.topicPartitions)}`
    case 'ConsumerGroupCurrentMemberAssignment': {
      const { memberEpoch, assignedPartitions, partitionsPendingRevocation: revoking } = record.value
      const rest = revoking.length === 0 ? '' : `, gives up ${listed(revoking)}`
      return `epoch ${memberEpoch}, holds ${listed(assignedPartitions)}${rest}`
    }
    case 'ConsumerGroupRegularExpression':
      return `matches ${record.value.topics.join(', ') || 'nothing'}`
    case 'ShareGroupMemberMetadata':
      return `${record.value.clientId} subscribes to ${record.value.subscribedTopicNames.join(', ') || 'nothing'}`
    case 'ShareGroupCurrentMemberAssignment':
      return `epoch ${record.value.memberEpoch}, reads ${listed(record.value.assignedPartitions)}`
    case 'ShareGroupStatePartitionMetadata':
      return `has state for ${listed(record.value.initializedTopics)}`
  }
}

function metadataText(metadata: string): string {
  const map = decodeSkipMap(metadata)
  if (map !== null) return `, ${digits(lengthOf(map.finished))} finished above it`
  return metadata === '' ? '' : `, metadata "${metadata}"`
}

function fieldsText(record: CoordinatorRecord): string {
  const { type, version, key, value } = record
  const ofConsumers = record.type === 'GroupMetadata' && record.value?.protocolType === 'consumer'
  const map = record.type === 'OffsetCommit' ? decodeSkipMap(record.value?.metadata ?? '') : null
  const finished = map?.finished.map(({ start, end }) => `${start}-${end - 1n}`).join(', ')
  function readable(this: Record<string, unknown>, name: string, item: unknown): unknown {
    // `item` has been through `toJSON`, so the bytes are taken from the holder.
    const original = this[name]
    if (Buffer.isBuffer(original)) return bytesText(ofConsumers ? name : '', original)
    return typeof item === 'bigint' ? item.toString() : item
  }
  const json = JSON.stringify({ type, version, key, value, finished }, readable, 2)
  return clipped(json, MAX_FIELDS_LENGTH).split('\n').map(printable).join('\n')
}

function bytesText(field: string, bytes: Buffer): unknown {
  const undecoded = { base64: bytes.toString('base64') }
  try {
    if (field === 'assignment') return assignmentText(decodeAssignment(bytes).partitions)
    return field === 'subscription' ? decodeSubscription(bytes).topics : undecoded
  } catch {
    // The broker stores whatever a member sends.
    return undecoded
  }
}
