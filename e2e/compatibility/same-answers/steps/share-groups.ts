// One member of a share group, its session on one partition, and an operator who changes the group's offsets.
import { apis, ErrorCode, encodeBatch } from '@tidemark/shared'
import { type Place, since, type Theme, UNKNOWN_TOPIC_ID, type World } from '../world.ts'
import { RECORD_TIME_MS } from './batches.ts'
import { Logs } from './logs.ts'
import { Groups } from './offsets.ts'

const [ACCEPT, RELEASE, REJECT] = [1, 2, 3]

export async function shareGroupTheme(world: World): Promise<Theme> {
  const { pair, dice } = world
  const groupId = world.groupIds[0] as string
  await world.createTopic(world.topicNames[0] as string, 1)
  const settings = {
    'share.auto.offset.reset': 'earliest',
    'share.record.lock.duration.ms': '60000',
    'share.session.timeout.ms': '60000',
    'share.assignor.offload.enable': 'false',
  }
  const configs = Object.entries(settings).map(([name, value]) => ({ name, value }))
  await pair.ask(
    apis.AlterConfigs,
    { resources: [{ resourceType: 32, resourceName: groupId, configs }] },
    { version: 2, node: 1 },
  )
  await world.refreshTopics()
  const logs = new Logs(world)
  const groups = await new Groups(world).locate()
  const node = groups.nodeOf(groupId)
  const place = world.allPlaces()[0] as Place
  const memberId = 'AAAAAAAAAAAAAAAAAAAAZA'
  let [memberEpoch, sessionEpoch] = [0, 0]
  let held: bigint[] = []

  const describeOffsets = (): Promise<unknown> =>
    pair.read(apis.DescribeShareGroupOffsets, { groups: [{ groupId, topics: null }] }, { version: 1, node })

  async function heartbeat(): Promise<void> {
    const right = {
      groupId,
      memberId,
      memberEpoch,
      subscribedTopicNames: memberEpoch === 0 || dice.chance(0.3) ? [place.name] : null,
    }
    const slip = world.mostly(
      {},
      { groupId: '' },
      { memberId: '' },
      { memberEpoch: memberEpoch + 5 },
      { memberEpoch: -1 },
      { memberEpoch: -2 },
      { rackId: '' },
      { subscribedTopicNames: [] },
    )
    const answer = await pair.ask(
      apis.ShareGroupHeartbeat,
      { ...right, ...slip },
      world.route(apis.ShareGroupHeartbeat, node),
    )
    if (answer?.errorCode !== ErrorCode.NONE) return
    memberEpoch = Math.max(0, answer.memberEpoch)
    // Kafka prepares a newly subscribed partition behind its answer.
    await describeOffsets()
  }

  function acknowledgements(verdicts: number[]): object[] {
    const offsets = held.splice(0, dice.int(1, 4))
    const right = offsets.map((offset) => ({
      firstOffset: offset,
      lastOffset: offset,
      acknowledgeTypes: [dice.pick(verdicts)],
    }))
    const [first] = right
    if (first === undefined) return []
    return world.mostly(
      right,
      [{ ...first, acknowledgeTypes: [] }],
      [{ ...first, acknowledgeTypes: [9] }],
      [{ ...first, lastOffset: first.firstOffset - 1n }],
      [first, first],
    )
  }

  function session(): { groupId: string | null; memberId: string | null; shareSessionEpoch: number } {
    const right = { groupId, memberId, shareSessionEpoch: sessionEpoch }
    return world.mostly(
      right,
      { ...right, shareSessionEpoch: sessionEpoch + 1 },
      { ...right, shareSessionEpoch: -1 },
      { ...right, groupId: null },
      { ...right, memberId: null },
    )
  }

  function advance(
    { shareSessionEpoch }: { shareSessionEpoch: number },
    errorCode: number | undefined,
  ): void {
    if (errorCode === ErrorCode.NONE) sessionEpoch = shareSessionEpoch + 1
    if (
      errorCode === ErrorCode.SHARE_SESSION_NOT_FOUND ||
      errorCode === ErrorCode.INVALID_SHARE_SESSION_EPOCH
    )
      sessionEpoch = 0
    if (sessionEpoch === 0) held = []
  }

  async function append(): Promise<void> {
    const inputs = Array.from({ length: dice.int(1, 4) }, () => ({ value: 'v', timestampMs: RECORD_TIME_MS }))
    await logs.produce(
      [{ place, batch: { count: inputs.length, records: () => encodeBatch(inputs).bytes } }],
      null,
    )
  }

  /** With a record to hand out, Kafka answers as soon as it has loaded the partition's state, and no sooner. */
  async function fetch(): Promise<void> {
    const before = pair.cluster.topic(place.name).partitions[0]?.endOffset
    while (pair.cluster.topic(place.name).partitions[0]?.endOffset === before) await append()
    const version = world.version(apis.ShareFetch)
    const claim = session()
    // A record that a fetch releases may or may not be free in time for that same fetch.
    const acknowledgementBatches =
      sessionEpoch > 0 && dice.chance(0.5) ? acknowledgements([ACCEPT, REJECT]) : []
    const body = {
      ...claim,
      maxWaitMs: 5000,
      maxBytes: 1 << 20,
      maxRecords: dice.pick([1, 3, 500]),
      batchSize: dice.pick([1, 500]),
      shareAcquireMode: since(version, 2, dice.int(0, 1)),
      topics: [{ topicId: place.topicId, partitions: [{ partitionIndex: 0, acknowledgementBatches }] }],
    }
    const answer = await pair.ask(apis.ShareFetch, body, { version, node: place.leader })
    advance(claim, answer?.errorCode)
    for (const { firstOffset, lastOffset } of answer?.responses[0]?.partitions[0]?.acquiredRecords ?? [])
      for (let offset = firstOffset; offset <= lastOffset; offset++) held.push(offset)
    await describeOffsets()
  }

  async function acknowledge(): Promise<void> {
    const claim = session()
    const partitions = [
      {
        partitionIndex: world.mostly(0, 1),
        acknowledgementBatches: acknowledgements([ACCEPT, ACCEPT, RELEASE, REJECT]),
      },
    ]
    const body = {
      ...claim,
      topics: [{ topicId: world.mostly(place.topicId, UNKNOWN_TOPIC_ID), partitions }],
    }
    advance(
      claim,
      (
        await pair.ask(apis.ShareAcknowledge, body, {
          version: world.version(apis.ShareAcknowledge),
          node: place.leader,
        })
      )?.errorCode,
    )
    await describeOffsets()
  }

  /** The operator works on the other group, which has no members and no session. */
  async function operate(): Promise<unknown> {
    const id = memberEpoch > 0 && dice.chance(0.2) ? groupId : world.mostly(world.groupIds[1] as string, '')
    const { topics } = world.places()
    const at = groups.nodeOf(id)
    switch (dice.int(0, 3)) {
      case 0: {
        const changes = topics.map(({ name, partitions }) => ({
          topicName: name,
          partitions: partitions.map((partitionIndex) => ({
            partitionIndex,
            startOffset: BigInt(dice.int(0, 3)),
          })),
        }))
        return pair.ask(
          apis.AlterShareGroupOffsets,
          { groupId: id, topics: changes },
          world.route(apis.AlterShareGroupOffsets, at),
        )
      }
      case 1:
        return pair.ask(
          apis.DeleteShareGroupOffsets,
          { groupId: id, topics: topics.map(({ name }) => ({ topicName: name })) },
          world.route(apis.DeleteShareGroupOffsets, at),
        )
      case 2: {
        // Kafka retries for a long time on a partition that its topic does not have.
        const named = topics.map(({ name, partitions }) => ({
          topicName: name,
          partitions: partitions.map(() => 0),
        }))
        const asked = dice.pick([null, named])
        return pair.read(
          apis.DescribeShareGroupOffsets,
          { groups: [{ groupId: id, topics: asked }] },
          world.route(apis.DescribeShareGroupOffsets, at),
        )
      }
      default:
        return pair.read(
          apis.ShareGroupDescribe,
          { groupIds: [groupId, id], includeAuthorizedOperations: dice.chance(0.5) },
          world.route(apis.ShareGroupDescribe, node),
        )
    }
  }

  while (memberEpoch === 0) await heartbeat()
  return {
    steps: [heartbeat, heartbeat, fetch, acknowledge, acknowledge, operate, operate, operate],
    audit: describeOffsets,
  }
}
