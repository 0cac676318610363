import { startMockCluster } from '@tidemark/mock-broker'
import { type Address, apis, Connection, ErrorCode, parseBrokers, silentLogger } from '@tidemark/shared'
import { expect, onTestFinished, test, vi } from 'vitest'
import { FUZZ_FACTOR } from '../../../packages/shared/src/testing/fuzzing.ts'
import { describeKafka, kafkaBrokers, uniqueName } from '../../support/kafka/index.ts'
import { randomWalk } from './random-walk.ts'

const SEEDS = Array.from({ length: 8 * FUZZ_FACTOR }, (_, index) => index + 1)
const PATIENCE = { timeout: 30_000, interval: 20 }

function connect(address: string): Connection {
  const connection = new Connection(parseBrokers(address)[0] as Address, { clientId: 'walker' })
  onTestFinished(() => connection.close())
  return connection
}

/** Creates the topics and waits until the group's coordinator knows them. */
async function prepare(brokers: readonly string[], groupId: string, names: readonly string[]) {
  const bootstrap = connect(brokers[0] as string)
  const specs = names.map((name) => ({ name, numPartitions: 4, replicationFactor: -1 }))
  const created = await bootstrap.request(apis.CreateTopics, { topics: specs, timeoutMs: PATIENCE.timeout })
  const topics = new Map(
    names.map((name) => [created.topics.find((topic) => topic.name === name)?.topicId ?? '', name]),
  )
  const connection = await vi.waitFor(async () => {
    const [found] = (await bootstrap.request(apis.FindCoordinator, { coordinatorKeys: [groupId] }))
      .coordinators
    expect(found?.errorCode).toBe(ErrorCode.NONE)
    return connect(`${found?.host}:${found?.port}`)
  }, PATIENCE)
  // Kafka's coordinator hears of a topic a little after its broker does, and only an assignment shows it.
  const scout = {
    groupId,
    memberId: 'scout',
    rebalanceTimeoutMs: 1000,
    subscribedTopicNames: names,
    topicPartitions: [],
  }
  await vi.waitFor(async () => {
    const { assignment } = await connection.request(apis.ConsumerGroupHeartbeat, scout)
    expect(assignment?.topicPartitions).toHaveLength(names.length)
  }, PATIENCE)
  await connection.request(apis.ConsumerGroupHeartbeat, { ...scout, memberEpoch: -1 })
  await connection.request(apis.DeleteGroups, { groupsNames: [groupId] })
  return { connection, groupId, topics }
}

describeKafka('random requests to a consumer group with members of both protocols', () => {
  test.each(SEEDS)('get the same answers from the mock as from Kafka (seed %i)', async (seed) => {
    await using mock = await startMockCluster({ logger: silentLogger })
    const groupId = uniqueName('walk')
    const names = [uniqueName('orders'), uniqueName('refunds')]
    const walk = async (brokers: readonly string[]) =>
      randomWalk({ ...(await prepare(brokers, groupId, names)), seed, steps: 80 })
    const expected = await walk(kafkaBrokers())

    expect(expected.join()).toContain('"groupState":"Reconciling"')
    const actual = await walk(mock.brokers)
    // After the first difference the two walks part, so the rest says nothing.
    for (const [index, answer] of expected.entries()) expect(actual[index], `answer ${index}`).toBe(answer)
  })
})
