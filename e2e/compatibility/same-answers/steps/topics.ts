// Creates, grows, deletes and describes topics.
import { apis, type CreatePartitionsRequest, ErrorCode, ZERO_UUID } from '@tidemark/shared'
import type { Call } from '../side.ts'
import { type KnownTopic, since, succeeded, type Theme, UNKNOWN_TOPIC_ID, type World } from '../world.ts'
import { describeTopicConfigs, topicSetting } from './configs.ts'

const timeoutMs = 60_000

export function topicTheme(world: World): Theme {
  const { pair, dice, nodes } = world
  const replicas = (factor: number): number[] =>
    world.mostly(world.replicas(factor), [], [1, 1], [9], [-1], world.replicas(1))

  async function kafkaTopics(names: string[]): Promise<KnownTopic[]> {
    await pair.settleMetadata()
    const body = { topics: names.map((name) => ({ name })), allowAutoTopicCreation: false }
    const { topics } = await pair.kafka.connection({ node: 1 }).request(apis.Metadata, body)
    for (const { partitions } of topics) partitions.sort((a, b) => a.partitionIndex - b.partitionIndex)
    return topics.filter(({ errorCode }) => errorCode === ErrorCode.NONE) as KnownTopic[]
  }

  /** Kafka places replicas at random. The mock's new topic, if it has the same shape, is made again in Kafka's places. */
  async function adoptPlacement(): Promise<void> {
    const fresh = world.topicNames.filter((name) => !world.topics.some((topic) => topic.name === name))
    const created = nodes.length === 1 || fresh.length === 0 ? [] : await kafkaTopics(fresh)
    const alike = created.flatMap(({ name, partitions }) => {
      const made = pair.cluster.topics().includes(name) ? pair.cluster.topic(name) : undefined
      const shape = made?.partitions.map(({ replicas }) => replicas.length).join()
      return made && shape === partitions.map(({ replicaNodes }) => replicaNodes.length).join()
        ? [{ name, partitions, made }]
        : []
    })
    for (const { name } of alike) await pair.cluster.deleteTopic(name)
    const topics = alike.map(({ name, partitions, made }) => {
      const assignments = partitions.map(({ partitionIndex, replicaNodes }) => ({
        partitionIndex,
        brokerIds: replicaNodes,
      }))
      const configs = Object.entries(made.config).map(([key, value]) => ({ name: key, value }))
      return { name, numPartitions: -1, replicationFactor: -1, assignments, configs }
    })
    await pair.mock.connection({ node: 1 }).request(apis.CreateTopics, { topics })
    for (const { name, made } of alike) pair.mock.ids.replaceTopicId(made.id, pair.cluster.topic(name).id)
    await world.refreshTopics()
  }

  function newTopic(): object {
    const configs = dice.chance(0.5) ? [] : world.some(() => topicSetting(world))
    const factor = dice.int(1, nodes.length)
    if (dice.chance(0.6)) {
      const numPartitions = world.mostly(dice.pick([-1, 1, 2, 3]), 0, -2, 20_000)
      const replicationFactor = world.mostly(dice.pick([-1, factor]), 0, -2, nodes.length + 1)
      return { name: world.topicName(), numPartitions, replicationFactor, configs }
    }
    const assignments = [0, 1, 2].slice(0, dice.int(1, 3)).map((index) => ({
      partitionIndex: world.mostly(index, index + 1, -1),
      brokerIds: replicas(factor),
    }))
    return {
      name: world.topicName(),
      numPartitions: world.mostly(-1, 1),
      replicationFactor: world.mostly(-1, 1),
      assignments,
      configs,
    }
  }

  async function create(): Promise<void> {
    const body = { topics: world.some(newTopic), timeoutMs, validateOnly: dice.chance(0.3) }
    const answer = await pair.ask(apis.CreateTopics, body, world.route(apis.CreateTopics))
    if (succeeded(answer?.topics) && !body.validateOnly) await adoptPlacement()
  }

  async function grow(): Promise<void> {
    const topics = world.some((): CreatePartitionsRequest['topics'][number] => {
      const name = world.topicName()
      const partitions = world.topics.find((topic) => topic.name === name)?.partitions ?? []
      const added = world.mostly(dice.int(1, 2), 0, -1, 20_000)
      const length = world.mostly(Math.min(2, Math.max(0, added)), 0, 3)
      const assignments = Array.from({ length }, () => ({
        brokerIds: replicas(partitions[0]?.replicaNodes.length ?? 1),
      }))
      return { name, count: partitions.length + added, assignments: dice.pick([assignments, null]) }
    })
    const body = { topics, timeoutMs, validateOnly: dice.chance(0.5) }
    const call = { api: apis.CreatePartitions, body, ...world.route(apis.CreatePartitions) }
    const kafka = await pair.kafka.send(call)
    const grown =
      typeof kafka === 'string' || body.validateOnly
        ? []
        : kafka.results.filter(({ errorCode }) => errorCode === 0)
    // Where Kafka chose the places, the mock is given them.
    const placed =
      nodes.length > 1 && grown.length > 0 ? await kafkaTopics(grown.map(({ name }) => name)) : []
    const forMock = topics.map((topic) => {
      const before = world.topics.find(({ name }) => name === topic.name)?.partitions.length
      const added = placed.find(({ name }) => name === topic.name)?.partitions.slice(before)
      return {
        ...topic,
        assignments:
          topic.assignments ?? added?.map(({ replicaNodes }) => ({ brokerIds: replicaNodes })) ?? null,
      }
    })
    pair.judge(call as Call, kafka, await pair.mock.send({ ...call, body: { ...body, topics: forMock } }))
    if (grown.length > 0) await world.refreshTopics()
  }

  function nameOrId(): { name: string | null; topicId: string } {
    const { name, topicId } = world.place()
    const right = dice.pick([
      { name: world.topicName(), topicId: ZERO_UUID },
      { name: null, topicId },
    ])
    return world.mostly(
      right,
      { name, topicId },
      { name: null, topicId: ZERO_UUID },
      { name: null, topicId: UNKNOWN_TOPIC_ID },
    )
  }

  async function remove(): Promise<void> {
    const route = world.route(apis.DeleteTopics)
    const named =
      route.version >= 6
        ? { topics: world.some(nameOrId) }
        : { topicNames: world.some(() => world.topicName()) }
    const answer = await pair.ask(apis.DeleteTopics, { ...named, timeoutMs }, route)
    if (succeeded(answer?.responses)) await world.refreshTopics()
  }

  async function metadata(): Promise<void> {
    const route = world.route(apis.Metadata)
    const { version } = route
    const creates = version < 4 || dice.chance(0.1)
    const item = (): object => {
      const wanted = version >= 10 && dice.chance(0.3) ? nameOrId() : { name: world.topicName() }
      // Kafka creates a topic behind its answer, so only one that is waited for, and cannot collide, may be made.
      const isNew = world.owns(wanted.name) && !world.topics.some(({ name }) => name === wanted.name)
      return creates && isNew && !/ |xxx/.test(`${wanted.name}`)
        ? { ...wanted, name: world.topicNames[0] }
        : wanted
    }
    const topics = world.mostly(world.some(item), version === 0 ? [] : null)
    const body = {
      topics,
      allowAutoTopicCreation: creates,
      includeClusterAuthorizedOperations: version >= 8 && version <= 10 && dice.chance(0.3),
      includeTopicAuthorizedOperations: version >= 8 && dice.chance(0.3),
    }
    const all = topics === null || (version === 0 && topics.length === 0)
    await pair.ask(apis.Metadata, body, {
      ...route,
      own: (answer) => ({ ...answer, topics: answer.topics.filter(({ name }) => !all || world.owns(name)) }),
    })
    const first = world.topicNames[0] as string
    if (!creates || world.topics.some(({ name }) => name === first)) return
    if (pair.cluster.topics().includes(first))
      await pair.until(async () => (await kafkaTopics([first])).length > 0)
    await adoptPlacement()
  }

  function describePartitions(): Promise<unknown> {
    const topics = [world.topicName(), ...world.some(() => world.topicName())].map((name) => ({ name }))
    const topicName = world.mostly(dice.pick(topics).name, `${world.prefix}-missing`)
    const cursor = dice.chance(0.4)
      ? { topicName, partitionIndex: world.mostly(dice.int(0, 2), -1, 50) }
      : null
    const body = { topics, cursor, responsePartitionLimit: world.mostly(dice.pick([1, 2, 3, 2000]), 0, -1) }
    return pair.read(apis.DescribeTopicPartitions, body, world.route(apis.DescribeTopicPartitions))
  }

  function describeCluster(): Promise<unknown> {
    const route = world.route(apis.DescribeCluster)
    const body = {
      includeClusterAuthorizedOperations: dice.chance(0.5),
      endpointType: since(route.version, 1, dice.pick([1, 1, 2, 0, 3])),
      includeFencedBrokers: since(route.version, 2, dice.chance(0.5)),
    }
    return pair.read(apis.DescribeCluster, body, route)
  }

  function findCoordinator(): Promise<unknown> {
    const route = world.route(apis.FindCoordinator)
    const key = (): string => world.mostly(`${world.prefix}-${dice.int(0, 99)}`, '')
    const keyType = since(route.version, 1, world.mostly(dice.pick([0, 1]), 2, 3, -1))
    const keys = route.version >= 4 ? { coordinatorKeys: world.some(key) } : { key: key() }
    return pair.read(apis.FindCoordinator, { keyType, ...keys }, route)
  }

  return {
    steps: [
      create,
      create,
      create,
      grow,
      grow,
      remove,
      metadata,
      metadata,
      metadata,
      describePartitions,
      describePartitions,
      describeCluster,
      findCoordinator,
    ],
    audit: () => describeTopicConfigs(world),
  }
}
