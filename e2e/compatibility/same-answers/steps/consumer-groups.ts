// A consumer group with members of both protocols. They use the range assignor, and no request is ever parked.
import { apis, decodeAssignment, ErrorCode, encodeSubscription, type TopicPartition } from '@tidemark/shared'
import type { Theme, World } from '../world.ts'
import { LONG_MS } from './classic-groups.ts'
import { type Claim, Groups } from './offsets.ts'

interface Consumer extends Claim {
  held: { topicId: string; partitions: number[] }[]
}

export async function consumerGroupTheme(world: World): Promise<Theme> {
  const { pair, dice } = world
  const [first, second, third] = world.topicNames as [string, string, string]
  for (const name of [first, second]) await world.createTopic(name, 4)
  // Otherwise Kafka computes assignments in the background, and a heartbeat may come before them.
  const configs = [
    { name: 'consumer.assignor.offload.enable', value: 'false' },
    { name: 'consumer.session.timeout.ms', value: '60000' },
  ]
  await pair.ask(
    apis.AlterConfigs,
    { resources: [{ resourceType: 32, resourceName: world.groupIds[0], configs }] },
    { version: 2, node: 1 },
  )
  await world.refreshTopics()
  const groups = await new Groups(world).locate()
  const groupId = world.groupIds[0] as string
  const node = groups.nodeOf(groupId)
  // Kafka gives partitions to a newcomer that subscribes to nothing, if an assignment is due when it joins.
  const nothing = (): string[] =>
    pair.cluster.group(groupId).describe()?.state === 'Assigning' ? [third] : []
  const subscription = (): string[] =>
    world.mostly(dice.pick([[first], [first], [first, second], [second]]), nothing(), [first, third])
  const consumer = (memberId: string, instanceId: string | null = null): Consumer => ({
    groupId,
    memberId,
    instanceId,
    epoch: 0,
    held: [],
  })
  // The anchor never leaves, so the group stays a consumer group.
  const anchor = consumer('anchor')
  const visitors = [consumer('dynamic'), consumer('static', 'pod-0')]
  const classics = ['classic-1', 'classic-2'].map((memberId) => ({
    groupId,
    memberId,
    instanceId: null,
    epoch: -1,
    owned: [] as TopicPartition[],
  }))

  async function heartbeat(member: Consumer, overrides: object): Promise<void> {
    const { memberId, instanceId, epoch, held } = member
    const body = { groupId, memberId, instanceId, memberEpoch: epoch, topicPartitions: held, ...overrides }
    const answer = await pair.ask(
      apis.ConsumerGroupHeartbeat,
      body,
      world.route(apis.ConsumerGroupHeartbeat, node),
    )
    if (answer?.errorCode !== ErrorCode.NONE) return
    member.epoch = Math.max(0, answer.memberEpoch)
    member.held = answer.assignment?.topicPartitions ?? member.held
  }

  function join(member: Consumer): Promise<void> {
    if (member.instanceId !== null) member.memberId = dice.pick(['static', 'static-again'])
    const slip = world.mostly(
      {},
      { groupId: '' },
      { instanceId: '' },
      { rackId: '' },
      { rebalanceTimeoutMs: -1 },
      { subscribedTopicNames: null },
      { serverAssignor: 'none' },
      { topicPartitions: null },
    )
    const profile = {
      rebalanceTimeoutMs: LONG_MS,
      subscribedTopicNames: subscription(),
      serverAssignor: 'range',
    }
    return heartbeat(member, { ...profile, memberEpoch: 0, topicPartitions: [], ...slip })
  }

  function beat(): Promise<void> {
    const member = dice.pick([anchor, ...visitors])
    if (member.epoch === 0) return join(member)
    const slips = [
      { memberEpoch: Math.max(1, member.epoch - 1) },
      { memberEpoch: member.epoch + 1 },
      { topicPartitions: null },
    ]
    const change = dice.pick([{}, {}, {}, ...slips, { subscribedTopicNames: subscription() }])
    return heartbeat(
      member,
      world.mostly(
        change,
        { memberEpoch: -3 },
        { memberId: 'nobody' },
        { rackId: 'east' },
        { rebalanceTimeoutMs: LONG_MS + 1 },
        { groupId: `${world.prefix}-nobody` },
      ),
    )
  }

  function leave(): Promise<void> {
    const member = dice.pick(visitors)
    return heartbeat(member, {
      memberEpoch: member.instanceId === null ? world.mostly(-1, -2) : dice.pick([-1, -2, -2]),
    })
  }

  async function classicJoin(): Promise<void> {
    const member = dice.pick(classics)
    const metadata = encodeSubscription({ topics: subscription(), owned: dice.pick([member.owned, []]) })
    const body = {
      groupId,
      memberId: member.memberId,
      sessionTimeoutMs: LONG_MS,
      rebalanceTimeoutMs: LONG_MS,
      protocolType: world.mostly('consumer', 'connect'),
      protocols: [{ name: 'range', metadata }],
    }
    member.epoch =
      (await pair.ask(apis.JoinGroup, body, world.route(apis.JoinGroup, node)))?.generationId ?? -1
  }

  async function classicStep(): Promise<unknown> {
    const member = dice.pick(classics)
    const claim = { groupId, memberId: member.memberId, generationId: member.epoch }
    const step = dice.pick(['sync', 'sync', 'heartbeat', 'heartbeat', 'leave'])
    if (step === 'heartbeat') return pair.ask(apis.Heartbeat, claim, world.route(apis.Heartbeat, node))
    if (step === 'leave')
      return pair.ask(apis.LeaveGroup, { groupId, members: [claim] }, { version: 5, node })
    const answer = await pair.ask(apis.SyncGroup, claim, { version: dice.int(0, 4), node })
    member.owned = answer === null ? [] : decodeAssignment(answer.assignment).partitions
    return undefined
  }

  async function changeTopics(): Promise<void> {
    const name = dice.pick([second, third])
    if (!world.topics.some((topic) => topic.name === name)) await world.createTopic(name, dice.int(1, 4))
    else await pair.ask(apis.DeleteTopics, { topics: [{ name }], timeoutMs: 60_000 }, { version: 6, node })
    await world.refreshTopics()
  }

  function claim(): Claim {
    const { memberId, instanceId, epoch } = dice.pick([anchor, ...visitors, ...classics])
    const right = {
      groupId,
      memberId,
      instanceId,
      epoch: Math.max(-1, epoch + dice.pick([0, 0, -1, -1, -2, 1])),
    }
    return world.mostly(right, groups.outsider())
  }

  while (anchor.epoch === 0) await join(anchor)
  const describe = (): Promise<unknown> =>
    pair.read(apis.ConsumerGroupDescribe, { groupIds: [groupId] }, { version: 1, node })
  return {
    steps: [
      beat,
      beat,
      beat,
      beat,
      () => join(dice.pick(visitors)),
      leave,
      classicJoin,
      classicStep,
      classicStep,
      describe,
      describe,
      () => (dice.chance(0.15) ? changeTopics() : describe()),
      ...groups.steps(claim),
    ],
    audit: () => groups.audit(),
  }
}
