import { beforeAll, expect, test } from 'vitest'
import { describeWithOpenssl, type KeyPair, selfSigned } from '../../support/certificates.ts'
import { eventually } from '../../support/eventually.ts'
import { describeBoth, setUp } from './fixture.ts'

const sasl = {
  users: { ann: 'secret' },
  tokens: (token, { tenant }) => token === 'good' && tenant === 'north',
}

describeBoth('connecting', (library) => {
  async function listTopics(cluster, config) {
    const { kafka, open } = await setUp(library, cluster, config)
    return (await open(kafka.admin())).listTopics()
  }

  describeWithOpenssl('with a certificate', () => {
    let certificate: KeyPair
    beforeAll(async () => {
      certificate = await selfSigned('broker')
    })

    test.each(['plain', 'scram-sha-256', 'scram-sha-512'])(
      '%s over ssl takes the password, and no other',
      async (mechanism) => {
        const as = (password) =>
          listTopics(
            { tls: certificate, sasl },
            { ssl: { ca: certificate.cert }, sasl: { mechanism, username: 'ann', password } },
          )
        expect(await as('secret')).toEqual(['t'])
        await expect(as('wrong')).rejects.toBeInstanceOf(library.KafkaJSSASLAuthenticationError)
      },
    )
  })

  test('oauthbearer sends the token and its extensions', async () => {
    const oauthBearerProvider = async () => ({ value: 'good', extensions: { tenant: 'north' } })
    expect(await listTopics({ sasl }, { sasl: { mechanism: 'oauthbearer', oauthBearerProvider } })).toEqual([
      't',
    ])
  })

  test('a custom mechanism exchanges bytes that start with their size', async () => {
    const answers = []
    const authenticationProvider = ({ saslAuthenticate }) => ({
      async authenticate() {
        const request = { encode: () => Buffer.from('\0\0\0\x0b\0ann\0secret') }
        answers.push(
          await saslAuthenticate({ request, response: { decode: (raw) => raw, parse: (raw) => [...raw] } }),
        )
      },
    })
    expect(await listTopics({ sasl }, { sasl: { mechanism: 'plain', authenticationProvider } })).toEqual([
      't',
    ])
    expect(answers[0]).toEqual([0, 0, 0, 0])
  })

  test('a stopped broker uses up the retries; a brokers function is asked again', async () => {
    const [down, up] = [await setUp(library), await setUp(library)]
    await down.mock.node(1).stop()
    let current = down
    const { kafka, open } = await setUp(library, {}, { brokers: async () => [...current.mock.brokers] })
    const admin = kafka.admin()
    await expect(admin.connect()).rejects.toMatchObject({
      name: 'KafkaJSNumberOfRetriesExceeded',
      cause: { name: 'KafkaJSConnectionError' },
    })
    current = up
    expect(await (await open(admin)).listTopics()).toEqual(['t'])
  })

  test('a connected admin asks its brokers function again when no broker answers', async () => {
    const [first, second] = [await setUp(library), await setUp(library, { topics: { moved: 1 } })]
    let current = first
    const { kafka, open } = await setUp(library, {}, { brokers: async () => [...current.mock.brokers] })
    const admin = await open(kafka.admin({ retry: { retries: 5, initialRetryTime: 50 } }))
    await first.mock.node(1).stop()
    current = second
    // kafkajs fails the call that finds its connection closed.
    await eventually(async () => expect(await admin.listTopics()).toContain('moved'))
  })

  test('logCreator gets entries by level and namespace', () => {
    const entries = []
    const logCreator = (level) => (entry) => entries.push({ ...entry, created: level })
    const logger = new library.Kafka({ brokers: [], logLevel: library.logLevel.WARN, logCreator }).logger()
    logger.info('hidden')
    logger.namespace('Shop').warn('shown', { order: 17 })
    logger.setLogLevel(library.logLevel.NOTHING)
    logger.error('hidden')
    logger.namespace('Loud', library.logLevel.DEBUG).debug('shown too')
    const log = { timestamp: expect.stringMatching(/^\d{4}-.*Z$/), logger: 'kafkajs' }
    expect(entries).toEqual([
      {
        created: 2,
        namespace: 'Shop',
        level: 2,
        label: 'WARN',
        log: { ...log, message: 'shown', order: 17 },
      },
      { created: 2, namespace: 'Loud', level: 5, label: 'DEBUG', log: { ...log, message: 'shown too' } },
    ])
  })
})
