// The real cluster, and a strict mock that is set up like it.
import { setTimeout as sleep } from 'node:timers/promises'
import { type MockCluster, startMockCluster } from '@tidemark/mock-broker'
import { apis, type CreateTopicsRequest, type Draft, ErrorCode, silentLogger } from '@tidemark/shared'
import type { BrokerConfig } from '../../support/kafka/index.ts'
import { Side } from './side.ts'
import { UNKNOWN_TOPIC_ID } from './world.ts'

/** The settings of a cluster that is started for the comparison. Nothing in it happens because time has passed. */
export const REFERENCE_CONFIG: BrokerConfig = {
  'auto.leader.rebalance.enable': false,
  'broker.session.timeout.ms': 600_000,
  'controller.quorum.append.linger.ms': 0,
  'controller.quorum.fetch.timeout.ms': 60_000,
  'group.consumer.assignment.interval.ms': 0,
  'group.coordinator.append.linger.ms': 0,
  'group.initial.rebalance.delay.ms': 0,
  'group.share.assignment.interval.ms': 0,
  'log.segment.delete.delay.ms': 1000,
  'offsets.commit.timeout.ms': 60_000,
  'offsets.topic.num.partitions': 5,
  'producer.id.expiration.check.interval.ms': 86_400_000,
  'replica.fetch.backoff.ms': 20,
  'replica.fetch.wait.max.ms': 100,
  'replica.lag.time.max.ms': 600_000,
  'share.coordinator.append.linger.ms': 0,
  'share.coordinator.state.topic.num.partitions': 3,
  'transaction.state.log.num.partitions': 3,
}

/** Adds an authorizer, for which the walks' own requests come from a super user. */
export const AUTHORIZER_CONFIG: BrokerConfig = {
  'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
  'super.users': 'User:ANONYMOUS',
}

const FROM_FILE = 4
const INTERNAL_TOPICS = ['__consumer_offsets', '__transaction_state', '__share_group_state']

export interface Reference {
  readonly brokers: readonly string[]
  /** A topic that exists. */
  readonly anyTopic: string
  /** A new mock with Kafka's settings, cluster id and coordinators. */
  startMock(changes?: BrokerConfig): Promise<MockCluster>
}

/** `brokers` are the addresses of nodes 1 and up. */
export async function studyKafka(brokers: readonly string[]): Promise<Reference> {
  using side = new Side(brokers, 60_000)
  const connection = side.connection({ node: 1 })
  for (const keyType of [0, 1, 2]) {
    const deadline = Date.now() + 120_000
    const coordinatorKeys = Array.from({ length: 50 }, (_, index) => `warm-up:${UNKNOWN_TOPIC_ID}:${index}`)
    for (;;) {
      const { coordinators } = await connection.request(apis.FindCoordinator, { keyType, coordinatorKeys })
      if (coordinators.every(({ errorCode }) => errorCode === ErrorCode.NONE)) break
      if (Date.now() > deadline) throw new Error('Kafka has no coordinators')
      await sleep(50)
    }
  }
  // A node gets its first block of producer ids only when it is asked for one.
  for (let node = 1; node <= brokers.length; node++) {
    const init = (): Promise<{ errorCode: number }> =>
      side.connection({ node }).request(apis.InitProducerId, { transactionalId: null })
    for (let attempt = 0; attempt < 1000 && (await init()).errorCode !== ErrorCode.NONE; attempt++)
      await sleep(50)
  }
  const { clusterId, topics: internal } = await connection.request(apis.Metadata, {
    topics: INTERNAL_TOPICS.map((name) => ({ name })),
  })
  const topics: Draft<CreateTopicsRequest>['topics'] = internal.map(({ name, partitions }) => ({
    name: name ?? '',
    numPartitions: -1,
    replicationFactor: -1,
    assignments: partitions.map(({ partitionIndex, replicaNodes }) => ({
      partitionIndex,
      brokerIds: replicaNodes,
    })),
    configs: [{ name: 'cleanup.policy', value: name === '__share_group_state' ? 'delete' : 'compact' }],
  }))
  const resources = [{ resourceType: 4, resourceName: '1', configurationKeys: null }]
  const { results } = await connection.request(apis.DescribeConfigs, { resources, includeSynonyms: true })
  const given = (results[0]?.configs ?? [])
    .flatMap(({ synonyms }) => synonyms)
    .filter(({ source, value }) => source === FROM_FILE && value !== null)
  const config = Object.fromEntries(given.map(({ name, value }) => [name, value ?? '']))
  return {
    brokers,
    anyTopic: INTERNAL_TOPICS[0] as string,
    async startMock(changes): Promise<MockCluster> {
      const mock = await startMockCluster({
        strict: true,
        nodes: brokers.length,
        clusterId: clusterId ?? undefined,
        // Kafka hides the super users.
        config: { ...config, ...(config['authorizer.class.name'] && AUTHORIZER_CONFIG), ...changes },
        logger: silentLogger,
      })
      using own = new Side(mock.brokers, 60_000)
      await own.connection({ node: 1 }).request(apis.CreateTopics, { topics })
      // Producer id 0 also stands in answers that name no producer.
      await own.connection({ node: 1 }).request(apis.InitProducerId, { transactionalId: null })
      return mock
    },
  }
}
