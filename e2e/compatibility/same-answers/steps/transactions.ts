// Transactional producers of both protocol versions, with their records and offsets.
import { apis, ErrorCode } from '@tidemark/shared'
import type { Place, Theme, World } from '../world.ts'
import { transactionInspection } from './inspection.ts'
import { Logs } from './logs.ts'
import { Groups } from './offsets.ts'
import { Producer } from './records.ts'

/** No transaction times out during a walk. */
const TIMEOUT_MS = 900_000

interface Client {
  transactionalId: string
  producer: Producer
  node: number
  /** Whether it speaks version 2 of the protocol, which it now and then forgets. */
  modern: boolean
  added: Place[]
}

export async function transactionTheme(world: World): Promise<Theme> {
  const { pair, dice } = world
  const logs = new Logs(world)
  await logs.createTopics()
  const groups = await new Groups(world).locate()
  const clients: Client[] = []
  for (const transactionalId of ['t', 'u'].map((name) => `${world.prefix}-${name}`)) {
    const node = await world.coordinatorOf(transactionalId, 1)
    clients.push({
      transactionalId,
      node,
      producer: new Producer(world, logs),
      modern: dice.chance(0.5),
      added: [],
    })
  }
  const isModern = ({ modern }: Client): boolean => (dice.chance(0.04) ? !modern : modern)
  const identity = ({
    transactionalId,
    producer,
  }: Client): { transactionalId: string; producerId: bigint; producerEpoch: number } => ({
    transactionalId: dice.chance(0.03) ? dice.pick(['', `${transactionalId}-other`]) : transactionalId,
    ...producer.claim(),
  })

  /** Both brokers write markers after they have answered. */
  async function awaitMarkers({ transactionalId, node }: Client): Promise<void> {
    await pair.cluster.advanceTime(20)
    await pair.until(async () => {
      const { transactionStates } = await pair.kafka
        .connection({ node })
        .request(apis.DescribeTransactions, { transactionalIds: [transactionalId] })
      return !transactionStates[0]?.transactionState.startsWith('Prepare')
    })
  }

  async function init(client = dice.pick(clients)): Promise<void> {
    const route = world.route(apis.InitProducerId, client.node)
    const claim = route.version >= 3 && dice.chance(0.5) ? client.producer.claim() : {}
    const transactionTimeoutMs = world.mostly(TIMEOUT_MS, 0, TIMEOUT_MS + 1)
    const body = { transactionalId: world.mostly(client.transactionalId, ''), transactionTimeoutMs, ...claim }
    for (let attempt = 0; attempt < 2; attempt++) {
      const answer = await pair.ask(apis.InitProducerId, body, route)
      if (answer?.errorCode === ErrorCode.NONE) client.producer.become(answer)
      if (answer?.errorCode !== ErrorCode.CONCURRENT_TRANSACTIONS) return
      await awaitMarkers(client)
      if (dice.chance(0.1)) return
    }
  }

  async function addPartitions(client = dice.pick(clients)): Promise<void> {
    const route = world.route(apis.AddPartitionsToTxn, client.node)
    const places = world.places().topics
    const topics = places.map(({ name, partitions }) => ({ name, partitions }))
    const { transactionalId, producerId, producerEpoch } = identity(client)
    const body =
      route.version >= 4
        ? {
            transactions: [
              { transactionalId, producerId, producerEpoch, topics, verifyOnly: dice.chance(0.3) },
            ],
          }
        : {
            v3AndBelowTransactionalId: transactionalId,
            v3AndBelowProducerId: producerId,
            v3AndBelowProducerEpoch: producerEpoch,
            v3AndBelowTopics: topics,
          }
    await pair.ask(apis.AddPartitionsToTxn, body, route)
    client.added.push(...places)
  }

  async function write(): Promise<void> {
    const client = dice.pick(clients)
    const modern = isModern(client)
    if (!modern && client.added.length === 0 && dice.chance(0.8)) await addPartitions(client)
    const place =
      modern || client.added.length === 0 || dice.chance(0.1) ? world.place() : dice.pick(client.added)
    await client.producer.write(
      dice.chance(0.03) ? null : client.transactionalId,
      modern ? dice.int(12, 13) : dice.int(3, 11),
      place,
    )
  }

  async function commitOffsets(): Promise<void> {
    const client = dice.pick(clients)
    const groupId = dice.pick(world.groupIds)
    const modern = isModern(client)
    if (!modern && dice.chance(0.85))
      await pair.ask(
        apis.AddOffsetsToTxn,
        { ...identity(client), groupId },
        world.route(apis.AddOffsetsToTxn, client.node),
      )
    const version = modern ? dice.int(5, 6) : dice.int(0, 4)
    const member =
      version >= 3 && dice.chance(0.1)
        ? { memberId: dice.pick(['', 'nobody']), generationIdOrMemberEpoch: dice.pick([-1, 0, 3]) }
        : {}
    const body = { ...identity(client), groupId, ...member, topics: groups.positions(groupId) }
    await pair.askInTurn(apis.TxnOffsetCommit, body, {
      ...world.route(apis.TxnOffsetCommit, groups.nodeOf(groupId)),
      version,
    })
  }

  async function end(): Promise<void> {
    const client = dice.pick(clients)
    const version = isModern(client) ? 5 : dice.int(0, 4)
    const body = { ...identity(client), committed: dice.chance(0.6) }
    const route = { ...world.route(apis.EndTxn, client.node), version }
    const answer = await pair.ask(apis.EndTxn, body, route)
    await awaitMarkers(client)
    if (answer?.errorCode === ErrorCode.PRODUCER_FENCED && dice.chance(0.5)) await init(client)
    if (answer?.errorCode !== ErrorCode.NONE) return
    client.added = []
    if (version >= 5) client.producer.become(answer)
    if (dice.chance(0.8)) return
    await pair.ask(
      apis.EndTxn,
      { ...body, committed: dice.chance(0.6) ? body.committed : !body.committed },
      route,
    )
    await awaitMarkers(client)
  }

  for (const client of clients) await init(client)
  const others = [
    ...logs.readers,
    ...transactionInspection(world, clients),
    ...groups.steps(() => groups.outsider()),
    init,
    init,
    addPartitions,
    () => logs.deleteRecords(),
  ]
  const other = (): Promise<unknown> => dice.pick(others)()
  return {
    steps: [write, write, write, write, commitOffsets, end, end, other, other, other, other],
    async audit(): Promise<void> {
      await logs.audit()
      await groups.audit()
    },
    async cleanUp(): Promise<void> {
      await logs.closeSessions()
      // An open transaction would hold back the offsets topic for others.
      for (const { transactionalId, node } of clients)
        await pair.kafka
          .connection({ node })
          .request(apis.InitProducerId, { transactionalId, transactionTimeoutMs: TIMEOUT_MS })
    },
  }
}
