// Seeded requests to one consumer group, many of them wrong on purpose. Members choose their own ids and
// use the range assignor, and no request is ever parked, so two brokers must give the same answers.
import {
  type Api,
  apis,
  type Connection,
  type ConsumerGroupHeartbeatRequest,
  type Draft,
  decodeAssignment,
  ErrorCode,
  encodeSubscription,
  errorName,
  seededRandom,
  type TopicPartition,
} from '@tidemark/shared'

export interface Walk {
  connection: Connection
  groupId: string
  /** Two topics: names by id. */
  topics: ReadonlyMap<string, string>
  seed: number
  steps: number
}

const LONG_MS = 300_000
/** What may rightly differ between two brokers. */
const IGNORED_FIELDS = ['errorMessage', 'heartbeatIntervalMs', 'throttleTimeMs']

/** Returns a line for each answer. */
export async function randomWalk({ connection, groupId, topics, seed, steps }: Walk): Promise<string[]> {
  const random = seededRandom(seed)
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random.next() * items.length)] as T
  const [first, second] = [...topics.values()] as [string, string]
  const subscription = () => pick([[first], [first], [first, second], [second]])
  const transcript: string[] = []

  async function send<Request, Response>(
    api: Api<Request, Response>,
    request: Draft<Request>,
    version: number,
  ) {
    const response = await connection.request(api, request, { version })
    transcript.push(`${api.name} v${version} ${JSON.stringify(comparable(response, topics))}`)
    return response
  }

  const consumer = (memberId: string, instanceId: string | null = null) => ({
    memberId,
    instanceId,
    epoch: 0,
    held: [] as { topicId: string; partitions: number[] }[],
  })
  // The anchor never leaves, so the group stays a consumer group.
  const anchor = consumer('anchor')
  const visitors = [consumer('dynamic'), consumer('static', 'pod-0')]
  const classics = ['classic-1', 'classic-2'].map((memberId) => ({
    memberId,
    epoch: -1,
    owned: [] as TopicPartition[],
  }))

  async function heartbeat(member: typeof anchor, overrides: Draft<ConsumerGroupHeartbeatRequest>) {
    const request = {
      groupId,
      ...member,
      memberEpoch: member.epoch,
      topicPartitions: member.held,
      ...overrides,
    }
    const response = await send(apis.ConsumerGroupHeartbeat, request, 1)
    if (response.errorCode !== ErrorCode.NONE) return
    member.epoch = Math.max(0, response.memberEpoch)
    member.held = response.assignment?.topicPartitions ?? member.held
  }
  function join(member: typeof anchor) {
    if (member.instanceId !== null) member.memberId = pick(['static', 'static-again'])
    const profile = {
      rebalanceTimeoutMs: LONG_MS,
      subscribedTopicNames: subscription(),
      serverAssignor: 'range',
    }
    return heartbeat(member, { ...profile, memberEpoch: 0, topicPartitions: [] })
  }
  function beat() {
    const member = pick([anchor, ...visitors])
    if (member.epoch === 0) return join(member)
    const slips = [
      { memberEpoch: Math.max(1, member.epoch - 1) },
      { memberEpoch: member.epoch + 1 },
      { topicPartitions: null },
    ]
    return heartbeat(member, pick([{}, {}, {}, ...slips, { subscribedTopicNames: subscription() }]))
  }
  function leave() {
    const member = pick(visitors)
    return heartbeat(member, { memberEpoch: member.instanceId === null ? -1 : pick([-1, -2, -2]) })
  }
  async function classicJoin() {
    const member = pick(classics)
    const metadata = encodeSubscription({ topics: subscription(), owned: pick([member.owned, []]) })
    const timeouts = { sessionTimeoutMs: LONG_MS, rebalanceTimeoutMs: LONG_MS }
    const request = {
      groupId,
      ...member,
      ...timeouts,
      protocolType: 'consumer',
      protocols: [{ name: 'range', metadata }],
    }
    member.epoch = (await send(apis.JoinGroup, request, 9)).generationId
  }
  async function classicStep() {
    const member = pick(classics)
    const claim = { groupId, memberId: member.memberId, generationId: member.epoch }
    const step = pick(['sync', 'sync', 'heartbeat', 'heartbeat', 'leave'])
    if (step === 'heartbeat') await send(apis.Heartbeat, claim, 4)
    else if (step === 'leave') await send(apis.LeaveGroup, { groupId, members: [claim] }, 5)
    else member.owned = decodeAssignment((await send(apis.SyncGroup, claim, 4)).assignment).partitions
  }
  async function offsets() {
    const { memberId, epoch } = pick([anchor, ...visitors, ...classics])
    const claimed = Math.max(-1, epoch + pick([0, 0, -1, -1, -2, 1]))
    const partitions = [{ partitionIndex: pick([0, 1, 2, 3]), committedOffset: BigInt(transcript.length) }]
    const commit = {
      groupId,
      memberId,
      generationIdOrMemberEpoch: claimed,
      topics: [{ name: first, partitions }],
    }
    await send(apis.OffsetCommit, commit, pick([8, 9, 9, 9]))
    await send(
      apis.OffsetFetch,
      { groups: [{ groupId, memberId, memberEpoch: claimed, topics: null }], requireStable: true },
      9,
    )
  }

  await join(anchor)
  const operations = [
    beat,
    beat,
    beat,
    beat,
    () => join(pick(visitors)),
    leave,
    classicJoin,
    classicStep,
    classicStep,
    offsets,
    offsets,
  ]
  for (let step = 0; step < steps; step++) {
    await pick(operations)()
    await send(apis.ConsumerGroupDescribe, { groupIds: [groupId], includeAuthorizedOperations: true }, 1)
  }
  return transcript
}

/** Puts names for topic ids and error codes, and sorts lists. */
function comparable(value: unknown, topics: ReadonlyMap<string, string>): unknown {
  if (typeof value === 'string') return topics.get(value) ?? value
  if (typeof value === 'bigint') return Number(value)
  if (Buffer.isBuffer(value)) return comparable(decodeAssignment(value).partitions, topics)
  if (Array.isArray(value))
    return value
      .map((item) => comparable(item, topics))
      .sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1))
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => !IGNORED_FIELDS.includes(key))
      .map(([key, field]) => [key, key === 'errorCode' ? errorName(field) : comparable(field, topics)]),
  )
}
