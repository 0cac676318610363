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
import { equal, Unsupported } from '../run/verdict.ts'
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
  readonly #group: Group
  #nextOffset: number

  private constructor(group: Group, partition: Partition, nextOffset: number) {
    this.#group = group
    this.partition = partition
    this.#nextOffset = nextOffset
  }

  static async open(group: Group): Promise<GroupLog> {
    const { probe, id } = group
    const { errorCode, topicId, partitions } = await describeTopic(probe, OFFSETS_TOPIC)
    if (errorCode !== ErrorCode.NONE) throw new Unsupported(`needs a readable ${OFFSETS_TOPIC}`)
    const partition = new Partition(
      probe,
      { name: OFFSETS_TOPIC, topicId },
      coordinatorPartitionFor(id, partitions.length),
    )
    await partition.locate()
    return new GroupLog(group, partition, await partition.end())
  }

  /** The records since the last call. A broker may answer before it writes, so this waits for `count` of them. */
  async take(count = 1): Promise<LoggedRecord[]> {
    const taken: LoggedRecord[] = []
    await this.#group.probe.time.poll(
      async () => taken.push(...(await this.#readOn())),
      (length) => length >= count,
      10_000,
    )
    return taken
  }

  /** The records of other groups are passed over, and never reach a report. */
  async #readOn(): Promise<LoggedRecord[]> {
    const taken: LoggedRecord[] = []
    for (const batch of await this.partition.read(this.#nextOffset)) {
      this.#nextOffset = Number(nextOffsetAfter(batch))
      for (const { key, value } of batch.control ? [] : recordsOf(batch)) {
        const decoded = key?.includes(this.#group.id) ? decodeCoordinatorRecord({ key, value }) : null
        if (key && decoded && groupIdOf(decoded) === this.#group.id)
          taken.push({ key, value, decoded, batch })
      }
    }
    return taken
  }

  /** Fails unless the records since the last call are these, in the form that `brief` gives. */
  async expect(check: string, expected: string[]): Promise<void> {
    equal(check, (await this.take(expected.length)).map(brief), expected)
  }
}

/** `offset 0=5`, `offset 0 deleted`, `group 1 with 2` (generation and members) or `group deleted`. */
function brief({ decoded: { type, key, value } }: LoggedRecord): string {
  if (type === 'OffsetCommit') return `offset ${key.partition}${value ? `=${value.offset}` : ' deleted'}`
  if (type === 'GroupMetadata')
    return value ? `group ${value.generation} with ${value.members.length}` : 'group deleted'
  return type
}
