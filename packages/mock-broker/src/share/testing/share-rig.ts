// Members of a share group that speak the raw protocol to a mock on virtual time.
import { apis, type Connection, type Draft, errorName, type ShareFetchRequest } from '@tidemark/shared'
import type { MockClusterOptions } from '../../index.ts'
import { startRig, type WireRig } from '../../testing/wire-rig.ts'

export const GROUP = 'jobs'

const TYPES = { gap: 0, accept: 1, release: 2, reject: 3, renew: 4 }

export type Ack = [type: keyof typeof TYPES, firstOffset: number, lastOffset?: number]

/** A cluster with topic `t`, whose one partition the group reads from its beginning. */
export async function startShareRig(options: MockClusterOptions = {}): Promise<WireRig> {
  const rig = await startRig(options)
  await rig.cluster.group(GROUP).configure({ 'share.auto.offset.reset': 'earliest' })
  return rig
}

export function seed(rig: WireRig, count: number, batchSize = count): Promise<unknown> {
  const records = Array.from({ length: count }, (_, index) => ({ value: `v${index}`, partition: 0 }))
  return rig.cluster.append('t', records, { recordsPerBatch: batchSize })
}

export class Member {
  readonly id: string
  epoch = 0
  readonly #rig: WireRig
  readonly #sessions = new Map<number, { connection: Connection; epoch: number }>()

  constructor(rig: WireRig, id: string) {
    this.#rig = rig
    this.id = id
  }

  static async join(rig: WireRig, id: string): Promise<Member> {
    const member = new Member(rig, id)
    for (const _step of ['join', 'assignment']) await member.heartbeat()
    return member
  }

  async heartbeat(memberEpoch = this.epoch): Promise<string> {
    const find = () => this.#rig.send(apis.FindCoordinator, { coordinatorKeys: [GROUP] })
    await find()
    const node = (await find()).coordinators[0]?.nodeId
    const request = { groupId: GROUP, memberId: this.id, memberEpoch, subscribedTopicNames: ['t'] }
    const response = await this.#rig.send(apis.ShareGroupHeartbeat, request, { node })
    if (response.errorCode === 0) this.epoch = response.memberEpoch
    return errorName(response.errorCode)
  }

  /** The ranges acquired, as `first-last#count`, or else the error. Does not drive the clock. */
  async post(fields: Draft<ShareFetchRequest> = {}): Promise<string[] | string> {
    const { connection, base } = this.#next([])
    const limits = { maxBytes: 1 << 20, minBytes: 1, maxRecords: 500, batchSize: 500 }
    const response = await connection.request(apis.ShareFetch, { ...base, ...limits, ...fields })
    const answer = response.responses[0]?.partitions[0]
    const errorCode = response.errorCode || answer?.errorCode
    if (errorCode) return errorName(errorCode)
    return (answer?.acquiredRecords ?? []).map(
      (run) => `${run.firstOffset}-${run.lastOffset}#${run.deliveryCount}`,
    )
  }

  fetch(fields?: Draft<ShareFetchRequest>): Promise<string[] | string> {
    return this.#rig.run(this.post(fields))
  }

  async ack(...acks: Ack[]): Promise<string> {
    const { connection, base } = this.#next(acks)
    const request = { ...base, isRenewAck: acks.some(([type]) => type === 'renew') }
    const response = await this.#rig.run(connection.request(apis.ShareAcknowledge, request))
    return errorName(response.errorCode || (response.responses[0]?.partitions[0]?.errorCode ?? 0))
  }

  async hangUp(): Promise<void> {
    for (const { connection } of this.#sessions.values()) connection.close()
    this.#sessions.clear()
    await this.#rig.runtime.clock.advance(10)
  }

  #next(acks: Ack[]) {
    const { id: topicId, partitions } = this.#rig.cluster.topic('t')
    const node = partitions[0]?.leader ?? 1
    const session = this.#sessions.get(node) ?? { connection: this.#rig.connect(node), epoch: 0 }
    this.#sessions.set(node, session)
    const acknowledgementBatches = acks.map(([type, first, last = first]) => ({
      firstOffset: BigInt(first),
      lastOffset: BigInt(last),
      acknowledgeTypes: [TYPES[type]],
    }))
    const topics = [{ topicId, partitions: [{ partitionIndex: 0, acknowledgementBatches }] }]
    const base = { groupId: GROUP, memberId: this.id, shareSessionEpoch: session.epoch++, topics }
    return { connection: session.connection, base }
  }
}
