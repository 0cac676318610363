import {
  type CoordinatorRecord,
  coordinatorPartitionFor,
  decodeCoordinatorRecord,
  ErrorCode,
  groupIdOf,
  nextOffsetAfter,
  OFFSETS_TOPIC,
  type RecordBatch,
} from '@tidemark/shared'
import { Unsupported } from '../run/verdict.ts'
import type { Group } from './group.ts'
import { Partition, recordsOf } from './partition.ts'
import { describeTopic } from './topics.ts'

export interface LoggedRecord {
  key: Buffer
  value: Buffer | null
  decoded: CoordinatorRecord
  batch: RecordBatch
}

/** One group's records in `__consumer_offsets`, from the moment of `open`. */
export class GroupLog {
  readonly partition: Partition
  readonly #groupId: string
  #nextOffset: number

  private constructor(groupId: string, partition: Partition, nextOffset: number) {
    this.#groupId = groupId
    this.partition = partition
    this.#nextOffset = nextOffset
  }

  static async open({ probe, id }: Group): Promise<GroupLog> {
    const { errorCode, topicId, partitions } = await describeTopic(probe, OFFSETS_TOPIC)
    if (errorCode !== ErrorCode.NONE) throw new Unsupported(`needs to read ${OFFSETS_TOPIC}`)
    const partition = new Partition(
      probe,
      { name: OFFSETS_TOPIC, topicId },
      coordinatorPartitionFor(id, partitions.length),
    )
    await partition.locate()
    return new GroupLog(id, partition, await partition.end())
  }

  /** The records since the last call. Those of other groups are passed over, and never reach a report. */
  async take(): Promise<LoggedRecord[]> {
    const taken: LoggedRecord[] = []
    for (const batch of await this.partition.read(this.#nextOffset)) {
      this.#nextOffset = Number(nextOffsetAfter(batch))
      for (const { key, value } of batch.control ? [] : recordsOf(batch)) {
        const decoded = key?.includes(this.#groupId) ? decodeCoordinatorRecord({ key, value }) : null
        if (key && decoded && groupIdOf(decoded) === this.#groupId) taken.push({ key, value, decoded, batch })
      }
    }
    return taken
  }

  /** The records since the last call in brief: `offset 0=5`, `offset 0 deleted`, `group 1 with 2` or `group deleted`. */
  async takeSummary(): Promise<string[]> {
    return (await this.take()).map(({ decoded: { type, key, value } }) => {
      if (type === 'OffsetCommit') return `offset ${key.partition}${value ? `=${value.offset}` : ' deleted'}`
      if (type === 'GroupMetadata')
        return value ? `group ${value.generation} with ${value.members.length}` : 'group deleted'
      return type
    })
  }
}
