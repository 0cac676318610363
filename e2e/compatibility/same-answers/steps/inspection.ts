// What an operator asks about producers and transactions.
import { apis } from '@tidemark/shared'
import { UNKNOWN_PRODUCER } from '../stand-ins.ts'
import { type Step, since, type World } from '../world.ts'

export function describeProducers(world: World): Promise<unknown> {
  const { leader, topics } = world.places()
  const body = {
    topics: topics.map(({ name, partitions }) => ({
      name: world.mostly(name, '..'),
      partitionIndexes: partitions,
    })),
  }
  return world.pair.read(apis.DescribeProducers, body, world.route(apis.DescribeProducers, leader))
}

interface Known {
  transactionalId: string
  node: number
  producer: { producerId: bigint; producerEpoch: number }
}

export function transactionInspection(world: World, clients: readonly Known[]): Step[] {
  const { pair, dice } = world

  function describe(): Promise<unknown> {
    const transactionalIds = world.some(() =>
      world.mostly(dice.pick(clients).transactionalId, '', `${world.prefix}-nobody`),
    )
    return pair.read(
      apis.DescribeTransactions,
      { transactionalIds },
      world.route(apis.DescribeTransactions, dice.pick(clients).node),
    )
  }

  function list(): Promise<unknown> {
    const route = world.route(apis.ListTransactions)
    const states = ['Ongoing', 'Empty', 'CompleteCommit', 'CompleteAbort', 'ongoing', 'Dead']
    const body = {
      stateFilters: dice.chance(0.5) ? [] : world.some(() => dice.pick(states)),
      producerIdFilters: dice.chance(0.7)
        ? []
        : world.some(() => world.mostly(dice.pick(clients).producer.producerId, UNKNOWN_PRODUCER)),
      durationFilter: since(route.version, 1, dice.pick([-1n, -1n, 3_600_000n])),
      transactionalIdPattern: since(route.version, 2, dice.pick([null, '', '.*-t', 't', '('])),
    }
    return pair.read(apis.ListTransactions, body, {
      ...route,
      own: (answer) => ({
        ...answer,
        transactionStates: answer.transactionStates.filter(({ transactionalId }) =>
          world.owns(transactionalId),
        ),
      }),
    })
  }

  /** No epoch is ahead of the coordinator's, which could then never end the transaction itself. */
  async function writeMarker(): Promise<void> {
    const { producerId, producerEpoch } = dice.pick(clients).producer
    const { leader, topics } = world.places()
    const marker = {
      producerId: world.mostly(producerId, UNKNOWN_PRODUCER + 2n),
      producerEpoch: Math.max(0, producerEpoch - dice.pick([0, 0, 1])),
      transactionResult: dice.chance(0.3),
      coordinatorEpoch: world.mostly(0, -1),
      topics: topics
        .slice(0, 1)
        .map(({ name, partitions }) => ({ name, partitionIndexes: [...new Set(partitions)] })),
    }
    // Kafka does not answer a marker without partitions.
    if (marker.topics.length > 0)
      await pair.ask(apis.WriteTxnMarkers, { markers: [marker] }, world.route(apis.WriteTxnMarkers, leader))
  }

  return [
    describe,
    describe,
    list,
    () => describeProducers(world),
    () => describeProducers(world),
    writeMarker,
  ]
}
