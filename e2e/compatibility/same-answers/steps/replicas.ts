// Moves replicas and leaders, and asks about directories, features and versions.
import { apis, ErrorCode } from '@tidemark/shared'
import { since, type Theme, type World } from '../world.ts'
import { randomBatch } from './batches.ts'
import { Logs } from './logs.ts'

const timeoutMs = 60_000

export async function replicaTheme(world: World): Promise<Theme> {
  const { pair, dice, nodes } = world
  const logs = new Logs(world)
  await logs.createTopics()

  function listMoves(topics: object[] | null, node = 1): Promise<unknown> {
    return pair.read(
      apis.ListPartitionReassignments,
      { timeoutMs, topics },
      {
        version: 0,
        node,
        own: (answer) => ({ ...answer, topics: answer.topics.filter(({ name }) => world.owns(name)) }),
      },
    )
  }

  async function reassign(): Promise<void> {
    const route = world.route(apis.AlterPartitionReassignments)
    // Two changes to one partition would race with the end of the first.
    const { name, partition } = world.place()
    const replicas = world.mostly(world.replicas(dice.int(1, nodes.length)), null, [], [1, 1], [9], [-1])
    const topics = [{ name, partitions: [{ partitionIndex: partition, replicas }] }]
    const body = {
      timeoutMs,
      topics,
      allowReplicationFactorChange: since(route.version, 1, dice.chance(0.7)),
    }
    const answer = await pair.ask(apis.AlterPartitionReassignments, body, route)
    if (answer?.responses[0]?.partitions[0]?.errorCode !== ErrorCode.NONE) return
    await listMoves(null)
    await world.refreshTopics()
  }

  async function elect(): Promise<void> {
    const route = world.route(apis.ElectLeaders)
    const topicPartitions = world.places().topics.map(({ name, partitions }) => ({ topic: name, partitions }))
    const body = {
      timeoutMs,
      topicPartitions,
      electionType: since(route.version, 1, world.mostly(0, 1, 1, 2)),
    }
    const answer = await pair.ask(apis.ElectLeaders, body, route)
    const results = answer?.replicaElectionResults.flatMap(({ partitionResult }) => partitionResult) ?? []
    if (results.some(({ errorCode }) => errorCode === ErrorCode.NONE)) await world.refreshTopics()
  }

  function describeDirectories(): Promise<unknown> {
    const topics = world.places().topics.map(({ name, partitions }) => ({ topic: name, partitions }))
    return pair.read(
      apis.DescribeLogDirs,
      { topics: world.mostly(topics, null) },
      {
        ...world.route(apis.DescribeLogDirs),
        own: (answer) => ({
          ...answer,
          results: answer.results.map((directory) => ({
            ...directory,
            topics: directory.topics
              .filter(({ name }) => world.owns(name))
              .map(({ name, partitions }) => ({
                name,
                partitions: partitions.map((each) => ({
                  ...each,
                  partitionSize: logs.exactSizes ? each.partitionSize : 0n,
                })),
              })),
          })),
        }),
      },
    )
  }

  function moveToNowhere(): Promise<unknown> {
    const topics = world.places().topics.map(({ name, partitions }) => ({ name, partitions }))
    return pair.ask(
      apis.AlterReplicaLogDirs,
      { dirs: [{ path: '/nowhere', topics }] },
      world.route(apis.AlterReplicaLogDirs),
    )
  }

  /** Only validated, since a feature holds for every walk. */
  function updateFeatures(): Promise<unknown> {
    const featureUpdates = world.some(() => ({
      feature: world.mostly(
        dice.pick(['group.version', 'transaction.version', 'share.version']),
        'nothing',
        '',
      ),
      maxVersionLevel: dice.int(-1, 3),
      upgradeType: world.mostly(dice.int(1, 3), 0),
    }))
    return pair.ask(
      apis.UpdateFeatures,
      { timeoutMs, featureUpdates, validateOnly: true },
      { ...world.route(apis.UpdateFeatures), version: dice.int(1, 2) },
    )
  }

  async function versions(): Promise<unknown> {
    const served = new Set(
      (await pair.mock.connection({ node: 1 }).request(apis.ApiVersions, {}, { version: 0 })).apiKeys.map(
        ({ apiKey }) => apiKey,
      ),
    )
    const body = {
      clientSoftwareName: world.mostly('walk', '', 'a b'),
      clientSoftwareVersion: world.mostly('1.0', ''),
    }
    return pair.read(apis.ApiVersions, body, {
      ...world.route(apis.ApiVersions),
      own: ({ errorCode, apiKeys }) => ({
        errorCode,
        apiKeys: apiKeys.filter(({ apiKey }) => served.has(apiKey)),
      }),
    })
  }

  const write = (): Promise<unknown> =>
    logs.produce([{ place: world.place(), batch: randomBatch(world) }], null)
  const list = (): Promise<unknown> =>
    listMoves(
      world.places().topics.map(({ name, partitions }) => ({ name, partitionIndexes: partitions })),
      dice.pick(nodes),
    )
  return {
    steps: [
      reassign,
      elect,
      elect,
      describeDirectories,
      moveToNowhere,
      updateFeatures,
      versions,
      list,
      write,
      write,
      write,
      ...logs.readers,
    ],
    audit: () => logs.audit(),
    cleanUp: () => logs.closeSessions(),
  }
}
