// Two members of a classic group. A request that a broker parks is compared when it is answered.
import { type Api, apis, ErrorCode, encodeAssignment, encodeSubscription } from '@tidemark/shared'
import type { Call, Silence } from '../side.ts'
import { since, type Theme, type World } from '../world.ts'
import { type Claim, Groups } from './offsets.ts'

/** No session or rebalance times out during a walk. */
export const LONG_MS = 600_000

interface Seat extends Claim {
  client: string
  /** Whom the leader was told of. */
  members: string[]
  parked: { answered: boolean; finish(): Promise<void>; abandon(): void } | null
}

export async function classicGroupTheme(world: World): Promise<Theme> {
  const { pair, dice } = world
  const topics = world.topicNames.slice(0, 2)
  for (const name of topics) await world.createTopic(name, 2)
  await world.refreshTopics()
  const groups = await new Groups(world).locate()
  const groupId = world.groupIds[0] as string
  const node = groups.nodeOf(groupId)
  // Among three, Kafka would choose the next leader by the hash of a random id.
  const seats = ['ann', 'bob'].map(
    (client): Seat => ({
      groupId,
      client,
      memberId: '',
      epoch: -1,
      instanceId: dice.chance(0.35) ? `pod-${client}` : null,
      members: [],
      parked: null,
    }),
  )
  const pending = (): number => pair.cluster.requests().filter(({ outcome }) => outcome === 'pending').length

  /** Waits until each request that the mock has not answered is one that it has parked. */
  async function mockIsIdle(): Promise<void> {
    const waiting = (): number => seats.filter(({ parked }) => parked?.answered === false).length
    if (!(await pair.until(() => waiting() === pending())))
      throw new Error('The mock has lost track of a request')
  }

  /** Collects the answers that the last request set free, and waits until Kafka's group looks like the mock's. */
  async function settle(): Promise<void> {
    await mockIsIdle()
    // Some phases end on a timer that is due at once.
    await pair.cluster.advanceTime(1)
    await mockIsIdle()
    for (const seat of seats) {
      if (seat.parked?.answered !== true) continue
      await seat.parked.finish()
      seat.parked = null
    }
    const members = (await groups.compareMembers(groupId))?.groups[0]?.members ?? []
    // A member that has left waits in vain for the answer to its SyncGroup.
    const gone = seats.filter(
      ({ parked, client }) => parked && !members.some(({ clientId }) => clientId === client),
    )
    for (const seat of gone) {
      seat.parked?.abandon()
      seat.parked = null
    }
    await mockIsIdle()
  }

  async function post<Req, Res>(
    seat: Seat,
    api: Api<Req, Res>,
    body: object,
    version: number,
    then: (answer: Res) => void,
  ): Promise<void> {
    const call = { api, body, version, node, client: seat.client } as Call<unknown, Res>
    await Promise.all([pair.kafka, pair.mock].map((side) => side.connection(call).ready()))
    const [kafka, mock] = [pair.kafka.send(call), pair.mock.send(call)]
    let got: Res | Silence = 'did not answer'
    void kafka.then((answer) => (got = answer))
    const parked = {
      answered: false,
      abandon(): void {
        pair.judge(call, got, 'did not answer')
        for (const side of [pair.kafka, pair.mock]) side.connection(call).close()
      },
      async finish(): Promise<void> {
        await pair.until(() => got !== 'did not answer')
        const answer = pair.judge(call, got, await mock)
        if (answer !== null) then(answer)
      },
    }
    void mock.then(() => (parked.answered = true))
    seat.parked = parked
    await settle()
    // A parked request leaves no trace in a description, so two more round trips let Kafka take it in.
    if (seat.parked !== null) await pair.settleMetadata()
  }

  function claimOf(seat: Seat): Claim {
    const { memberId, epoch, instanceId } = seat
    const right = { groupId, memberId, epoch, instanceId }
    return world.mostly(
      right,
      { ...right, epoch: epoch - 1 },
      { ...right, epoch: epoch + 1 },
      { ...right, memberId: 'nobody' },
      { ...right, instanceId: 'pod-nobody' },
      { ...right, groupId: `${world.prefix}-nobody` },
    )
  }

  const idle = (): Seat | undefined => dice.pick(seats.filter(({ parked }) => parked === null))

  async function join(): Promise<void> {
    const seat = idle()
    if (seat === undefined) return
    const version = world.version(apis.JoinGroup, seat.instanceId === null ? 0 : 5)
    const metadata = encodeSubscription({ topics: dice.pick([topics, topics, topics.slice(1)]), owned: [] })
    // Protocols come in one order, since Kafka breaks a tied vote by hash.
    const names = world.mostly(dice.pick([['range'], ['range', 'sticky']]), [], ['sticky'])
    const restarts = seat.instanceId !== null && dice.chance(0.25)
    const body = {
      groupId: world.mostly(groupId, ''),
      memberId: world.mostly(restarts ? '' : seat.memberId, 'nobody'),
      groupInstanceId: seat.instanceId,
      sessionTimeoutMs: world.mostly(LONG_MS, 0, 2 ** 31 - 1),
      rebalanceTimeoutMs: LONG_MS,
      protocolType: world.mostly('consumer', '', 'connect'),
      protocols: names.map((name) => ({ name, metadata })),
    }
    await post(seat, apis.JoinGroup, body, version, (answer) => {
      if (answer.errorCode === ErrorCode.MEMBER_ID_REQUIRED || answer.errorCode === ErrorCode.NONE)
        seat.memberId = answer.memberId
      if (answer.errorCode === ErrorCode.UNKNOWN_MEMBER_ID && body.memberId === seat.memberId)
        seat.memberId = ''
      if (answer.errorCode !== ErrorCode.NONE) return
      seat.epoch = answer.generationId
      seat.members = answer.members.map(({ memberId }) => memberId).sort()
    })
  }

  async function sync(): Promise<void> {
    const seat = idle()
    if (seat === undefined) return
    const version = world.version(apis.SyncGroup)
    const { epoch, instanceId, ...claim } = claimOf(seat)
    const assignments = world
      .mostly(seat.members, seat.members.slice(1), [...seat.members, 'nobody'])
      .map((memberId, partition) => ({
        memberId,
        assignment: encodeAssignment({ partitions: topics.map((topic) => ({ topic, partition })) }),
      }))
    const body = {
      ...claim,
      generationId: epoch,
      groupInstanceId: since(version, 3, instanceId),
      protocolType: world.mostly('consumer', null, 'connect'),
      protocolName: world.mostly('range', null, 'sticky'),
      assignments,
    }
    await post(seat, apis.SyncGroup, body, version, () => undefined)
  }

  function heartbeat(): Promise<unknown> {
    const route = world.route(apis.Heartbeat, node)
    const { epoch, instanceId, ...claim } = claimOf(dice.pick(seats))
    return pair.ask(
      apis.Heartbeat,
      { ...claim, generationId: epoch, groupInstanceId: since(route.version, 3, instanceId) },
      route,
    )
  }

  async function leave(): Promise<void> {
    const route = world.route(apis.LeaveGroup, node)
    const claim = claimOf(dice.pick(seats))
    const members = world
      .some(() => claimOf(dice.pick(seats)))
      .map(({ memberId, instanceId }) => ({
        memberId: instanceId !== null && dice.chance(0.3) ? '' : memberId,
        groupInstanceId: instanceId,
      }))
    await pair.ask(
      apis.LeaveGroup,
      { groupId: claim.groupId, ...(route.version >= 3 ? { members } : { memberId: claim.memberId }) },
      route,
    )
    await settle()
  }

  const others = groups.steps(() => (dice.chance(0.8) ? claimOf(dice.pick(seats)) : groups.outsider()))
  return {
    steps: [
      join,
      join,
      join,
      join,
      sync,
      sync,
      sync,
      heartbeat,
      heartbeat,
      () => (dice.chance(0.5) ? leave() : heartbeat()),
      ...others,
    ],
    audit: () => groups.audit(),
  }
}
