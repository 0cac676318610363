// Checks the permissions that docs/retries.md and docs/on-call.md list, against Kafka's own authorizer.
import { fileURLToPath } from 'node:url'
import { totalLag } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { replayLogName, unblockLogName } from '../../../packages/client/src/retry/topic-names.ts'
import { clientFor } from '../../support/clients.ts'
import { eventually } from '../../support/eventually.ts'
import {
  describeJava,
  describeOwnKafka,
  runJava,
  SHORT_TIMERS,
  startKafka,
} from '../../support/kafka/index.ts'

const USERS = ['member', 'narrow', 'lister', 'replayer', 'writer', 'operator', 'onlooker']
const LOG = replayLogName('billing')
const ACLS = `member TOPIC orders READ DESCRIBE_CONFIGS
member GROUP billing READ
member TOPIC billing.* READ WRITE CREATE DESCRIBE_CONFIGS ALTER_CONFIGS
lister TOPIC billing.dlq READ
lister TOPIC ${LOG} READ
writer TOPIC billing.* READ WRITE CREATE
replayer TOPIC billing.dlq READ
replayer TOPIC billing.retry.0 WRITE
replayer TOPIC ${LOG} READ WRITE CREATE
replayer TRANSACTIONAL_ID ${LOG} WRITE
member GROUP billing.hung READ
operator GROUP billing.hung DESCRIBE
operator TOPIC orders READ
operator TOPIC ${unblockLogName('billing.hung')} WRITE CREATE
onlooker GROUP billing.hung DESCRIBE
onlooker TOPIC orders READ
narrow TOPIC orders READ
narrow GROUP plain READ
narrow GROUP audit READ
narrow TOPIC audit.retry.0 READ WRITE
narrow TOPIC audit.dlq READ WRITE`

const retry = { delaysMs: [], whenExhausted: 'dead-letter' }

describeOwnKafka('retries under ACLs', () => {
  describeJava('with the rights that the manual lists', () => {
    let kafka: KafkaCluster
    beforeAll(async () => {
      const passwords = USERS.map((user) => `user_${user}="${user}"`).join(' ')
      kafka = await startKafka({
        listeners: { SASL: 'SASL_PLAINTEXT' },
        config: {
          ...SHORT_TIMERS,
          'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
          'super.users': 'User:ANONYMOUS',
          'sasl.enabled.mechanisms': 'PLAIN',
          'listener.name.sasl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required ${passwords};`,
        },
      })
      const program = fileURLToPath(new URL('testing/GrantAcls.java', import.meta.url))
      await runJava(program, kafka.brokers, { input: ACLS })
    })
    afterAll(() => kafka?.close())

    async function scene() {
      const root = clientFor(kafka.brokers)
      if (!(await root.admin.listTopics()).includes('orders')) {
        await root.admin.createTopics([{ topic: 'orders' }])
        await root.producer().send({ topic: 'orders', value: 'o-17' })
      }
      const warnings = []
      const warn = (_, message) => warnings.push(message)
      const as = (username) =>
        clientFor(kafka.listener('SASL'), {
          sasl: { mechanism: 'PLAIN', username, password: username },
          logger: { ...silentLogger, warn, error: warn },
        })
      /** Starts a member whose handler fails the first time. */
      async function consume(username, options) {
        const seen = []
        const onRecord = ({ value }) => seen.push(`${value}`) > 1 || Promise.reject(new Error('not yet'))
        const consumer = await as(username).pushConsumer({ topics: ['orders'], onRecord, ...options })
        return Object.assign(consumer, { seen })
      }
      return { root, warnings, as, consume }
    }

    test('a member writes a letter, a lister sees it, and only a user who may write the transactional id replays it', async () => {
      const { warnings, as, consume } = await scene()
      const consumer = await consume('member', { groupId: 'billing', retry })
      await eventually(() => expect(consumer.metrics().handlers.deadLettered).toBe(1))
      expect(await as('lister').admin.listDeadLetters('billing')).toHaveLength(1)
      expect(warnings).toEqual([expect.stringContaining('next: dead-letter')])

      await expect(as('writer').admin.replayDeadLetters('billing')).rejects.toMatchObject({
        code: 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
        message: expect.stringContaining(LOG),
      })
      expect(await as('replayer').admin.replayDeadLetters('billing')).toBe(1)
      await eventually(() => expect(consumer.seen).toEqual(['o-17', 'o-17']))
      expect(await as('lister').admin.listDeadLetters('billing')).toEqual([])
    })

    test('only a user who may write the unblock log unblocks a group', async () => {
      const { root, as, consume } = await scene()
      const [groupId, place] = ['billing.hung', { topic: 'orders', partition: 0, offset: 0n }]
      const timers = { stallTimeoutMs: 500, drainTimeoutMs: 100 }
      await consume('member', { groupId, retry, ...timers, onRecord: () => new Promise(() => 0) })
      await expect(as('onlooker').admin.unblock(groupId, place)).rejects.toMatchObject({
        code: 'TOPIC_AUTHORIZATION_FAILED',
        message: expect.stringContaining(unblockLogName(groupId)),
      })
      expect(await as('operator').admin.unblock(groupId, place)).toMatchObject({ deadLetter: null })
      expect(await root.admin.listDeadLetters(groupId)).toMatchObject([{ record: place }])
      const rows = await as('onlooker').admin.lag(groupId, { readRecords: true })
      expect(totalLag(rows)).toMatchObject({ remaining: 0n, retries: null })
    })

    test('a consumer that writes no copies needs no right to any retry topic', async () => {
      const { warnings, consume } = await scene()
      const consumer = await consume('narrow', { groupId: 'plain' })
      await eventually(() => expect(consumer.seen).toHaveLength(2))
      expect(warnings).toEqual([])
    })

    test('a member that may only read and write topics made for it uses them, and a list names the right it lacks', async () => {
      const { root, warnings, as, consume } = await scene()
      await root.admin.createTopics([{ topic: 'audit.retry.0' }, { topic: 'audit.dlq' }])
      const consumer = await consume('narrow', { groupId: 'audit', retry })
      await eventually(() => expect(consumer.metrics().handlers.deadLettered).toBe(1))
      expect(warnings).toContainEqual(expect.stringContaining('cannot check that these topics'))
      await expect(as('narrow').admin.listDeadLetters('audit')).rejects.toMatchObject({
        code: 'TOPIC_AUTHORIZATION_FAILED',
        message: expect.stringContaining(replayLogName('audit')),
      })
    })
  })
})
