import { encodeBatch } from '@tidemark/shared'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { describeOwnKafka } from '../../support/kafka/index.ts'
import { answersTo, topicIds } from './comparison.ts'
import { guardedRequests, USERS } from './guarded-requests.ts'
import { USES } from './least-privileges.ts'
import { OPERATOR_REQUESTS, transactionRequests } from './operator-requests.ts'
import { PASSWORD, type SecuredCluster, startSecuredKafka, startSecuredMock } from './secured-cluster.ts'

async function prepare(cluster) {
  const names = ['mine', 'theirs', 'hanging']
  const topics = names.map((name) => ({ name, numPartitions: 1, replicationFactor: 1 }))
  await cluster.send(null, 'CreateTopics', { topics, timeoutMs: 30_000 })
  await cluster.addUsers(USERS)
  for (const id of ['mine', 'theirs', 'free']) {
    const offsets = names.map((name) => ({ name, partitions: [{ committedOffset: 0n }] }))
    await untilAccepted(
      async () =>
        (await cluster.send(null, 'OffsetCommit', { groupId: id, topics: offsets }, 9)).topics[0]
          .partitions[0],
    )
    await untilAccepted(() =>
      cluster.send(null, 'InitProducerId', { transactionalId: `${id}-known`, transactionTimeoutMs: 60_000 }),
    )
  }
}

function untilAccepted(send) {
  const attempt = async () => {
    const response = await send()
    expect(response.errorCode).toBe(0)
    return response
  }
  return vi.waitFor(attempt, { timeout: 30_000 })
}

describeOwnKafka('with an authorizer', () => {
  let kafka: SecuredCluster
  let mock: SecuredCluster
  beforeAll(async () => {
    ;[kafka, mock] = await Promise.all([startSecuredKafka(), startSecuredMock()])
    await Promise.all([kafka, mock].map(prepare))
  })
  afterAll(() => Promise.all([kafka?.close(), mock?.close()]))

  async function expectAgreement(ask) {
    const expected = await ask(kafka)
    const actual = await ask(mock)
    expect(actual).toEqual(expected)
  }

  describe('the mock answers as Kafka does', () => {
    // These change nothing, so they can share the clusters.
    test.concurrent.for(Object.keys(USERS))('to every API for the user %s', (user) =>
      expectAgreement(async (cluster) =>
        answersTo(cluster, user, guardedRequests(await topicIds(cluster), user)),
      ),
    )

    test("to an operator's requests", () =>
      expectAgreement((cluster) => answersTo(cluster, null, OPERATOR_REQUESTS, true)))

    test('about a transaction that hangs', () =>
      expectAgreement(async (cluster) => {
        const transactionalId = 'op'
        const { producerId } = await untilAccepted(() =>
          cluster.send(null, 'InitProducerId', { transactionalId, transactionTimeoutMs: 600_000 }),
        )
        const { bytes } = encodeBatch([{ value: 'a', timestampMs: Date.now() }], {
          producerId,
          producerEpoch: 0,
          baseSequence: 0,
          transactional: true,
        })
        const request = {
          transactionalId,
          acks: -1,
          timeoutMs: 30_000,
          topicData: [{ name: 'hanging', partitionData: [{ records: bytes }] }],
        }
        await untilAccepted(
          async () => (await cluster.send(null, 'Produce', request, 12)).responses[0].partitionResponses[0],
        )
        return answersTo(cluster, null, transactionRequests(producerId))
      }))

    test('to deleting topics', () =>
      expectAgreement(async (cluster) => {
        const topics = ['mine-a', 'mine-b'].map((name) => ({ name, numPartitions: 1, replicationFactor: 1 }))
        await cluster.send(null, 'CreateTopics', { topics, timeoutMs: 30_000 })
        await cluster.settle()
        const ids = await topicIds(cluster)
        const targets = [
          { name: 'mine-a' },
          { name: null, topicId: ids['mine-b'] },
          { name: null, topicId: ids.theirs },
        ]
        const steps = [['DeleteTopics', { topics: targets, timeoutMs: 30_000 }]]
        const answers = {}
        for (const user of ['nothing', 'describe', 'all-but-describe', 'delete'])
          answers[user] = await answersTo(cluster, user, steps, true)
        return answers
      }))
  })

  describe.for(['Kafka', 'the mock'])('on %s', (target) => {
    const cluster = () => (target === 'Kafka' ? kafka : mock)

    test.for(Object.entries(USES))('the client works with the least rights: %s', async ([name, use]) => {
      const root = clientFor(cluster().open)
      await root.admin.createTopics([{ topic: `${name}-in` }, { topic: `${name}-out` }])
      await root.producer().send({ topic: `${name}-in`, value: 'a' })
      await cluster().addUsers({ [name]: use.rights(name) })
      const sasl = { mechanism: 'SCRAM-SHA-256', username: name, password: PASSWORD }
      await use.run(clientFor(cluster().secure, { sasl }), name, root.admin)
    })

    test("the client's admin manages ACLs, and is told why it may not", async () => {
      const { admin } = clientFor(cluster().open)
      const wanted = { principal: 'User:eve', operation: 'read', resourceType: 'topic' }
      const defaults = { permission: 'allow', host: '*' }
      const [literal, prefixed] = [
        { ...wanted, ...defaults, resourceName: 'sales', patternType: 'literal' },
        { ...wanted, ...defaults, resourceName: 'sa', patternType: 'prefixed' },
      ]
      await admin.createAcls([{ ...wanted, resourceName: 'sales' }, prefixed])
      await cluster().settle()
      expect(await admin.describeAcls({ resourceName: 'sales' })).toEqual([literal])
      expect(
        await admin.describeAcls({ ...wanted, resourceName: 'sales', patternType: 'match' }),
      ).toHaveLength(2)
      await expect(admin.deleteAcls([{ principal: undefined }])).rejects.toThrow('a filter is empty')
      expect(
        await admin.deleteAcls([
          { principal: 'User:eve', patternType: 'prefixed' },
          { principal: 'User:none' },
        ]),
      ).toEqual([[prefixed], []])
      const sasl = { mechanism: 'SCRAM-SHA-256', username: 'nothing', password: PASSWORD }
      await expect(clientFor(cluster().secure, { sasl }).admin.createAcls([literal])).rejects.toMatchObject({
        code: 'CLUSTER_AUTHORIZATION_FAILED',
      })
    })
  })
})
