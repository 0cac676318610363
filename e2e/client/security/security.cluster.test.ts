import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { inspect } from 'node:util'
import type { ClientOptions, SaslOptions } from '@tidemark/client'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { describeWithOpenssl, type KeyPair, selfSigned } from '../../support/certificates.ts'
import { clientFor, newTopic } from '../../support/clients.ts'
import { describeOwnKafka, type KafkaCluster, SHORT_TIMERS, startKafka } from '../../support/kafka/index.ts'

const SECURITY = 'org.apache.kafka.common.security'
const PASSWORD = 'open-sesame'
const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'] as const
const LOGINS = {
  plain: `${SECURITY}.plain.PlainLoginModule required user_ann="${PASSWORD}";`,
  'scram-sha-256': `${SECURITY}.scram.ScramLoginModule required;`,
  'scram-sha-512': `${SECURITY}.scram.ScramLoginModule required;`,
  oauthbearer: `${SECURITY}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
}

/** Kafka's built-in validator takes unsigned tokens. */
function token(lifetimeSeconds = 600) {
  const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url')
  const now = Math.floor(Date.now() / 1000)
  return `${part({ alg: 'none' })}.${part({ sub: 'ann', iat: now - 7200, exp: now + lifetimeSeconds })}.`
}

function listen<T>(name: string): T[] {
  const messages: T[] = []
  const keep = (message: unknown) => messages.push(message as T)
  subscribe(name, keep)
  onTestFinished(() => void unsubscribe(name, keep))
  return messages
}

describeOwnKafka('security', () => describeWithOpenssl('with certificates', suite))

function suite() {
  let kafka: KafkaCluster
  let broker: KeyPair
  let user: KeyPair
  let stranger: KeyPair

  beforeAll(async () => {
    ;[broker, user, stranger] = await Promise.all([
      selfSigned('broker'),
      selfSigned('ann'),
      selfSigned('stranger'),
    ])
    const logins = ['sasl', 'secure', 'brief'].flatMap((listener) =>
      Object.entries(LOGINS).map(([mechanism, login]) => [
        `listener.name.${listener}.${mechanism}.sasl.jaas.config`,
        login,
      ]),
    )
    kafka = await startKafka({
      listeners: { SASL: 'SASL_PLAINTEXT', BRIEF: 'SASL_PLAINTEXT', SECURE: 'SASL_SSL', MUTUAL: 'SSL' },
      scramUsers: [
        { mechanism: 'SCRAM-SHA-256', username: 'ann', password: PASSWORD },
        { mechanism: 'SCRAM-SHA-512', username: 'ann', password: PASSWORD },
      ],
      config: {
        ...SHORT_TIMERS,
        ...Object.fromEntries(logins),
        ...Object.fromEntries(
          MECHANISMS.map((name) => [
            `listener.name.brief.${name.toLowerCase()}.connections.max.reauth.ms`,
            2500,
          ]),
        ),
        'sasl.enabled.mechanisms': [...MECHANISMS, 'OAUTHBEARER'].join(','),
        'ssl.keystore.type': 'PEM',
        'ssl.keystore.certificate.chain': broker.cert,
        'ssl.keystore.key': broker.key,
        'ssl.truststore.type': 'PEM',
        'ssl.truststore.certificates': user.cert,
        'listener.name.mutual.ssl.client.auth': 'required',
      },
    })
  })
  afterAll(() => kafka?.[Symbol.asyncDispose]())

  const connect = (listener: string, options: Partial<ClientOptions>) =>
    clientFor([kafka.listener(listener)].flat(), {
      connectTimeoutMs: 30_000,
      bootstrapTimeoutMs: 0,
      ...options,
    })

  async function expectToProduce(listener: string, options: Partial<ClientOptions>) {
    const client = connect(listener, options)
    const topic = await newTopic(client)
    expect((await client.producer().send({ topic, value: 'x' })).offset).toBe(0n)
  }

  const failureOf = (listener: string, options: Partial<ClientOptions>) =>
    connect(listener, options)
      .admin.listTopics()
      .catch((error) => error)

  test.each(MECHANISMS)('%s connects, with and without TLS', async (mechanism) => {
    const sasl = { mechanism, username: 'ann', password: PASSWORD }
    await expectToProduce('SASL', { sasl })
    await expectToProduce('SECURE', { sasl, tls: { ca: broker.cert } })
  })

  test.each(MECHANISMS)(
    '%s with a wrong password fails on the first attempt, and does not show it',
    async (mechanism) => {
      const requests = listen<{ api: string }>('tidemark:request')
      const client = connect('SASL', {
        sasl: { mechanism, username: 'ann', password: 'wrong-guess' },
        bootstrapTimeoutMs: 30_000,
      })
      const error = await client
        .producer()
        .send({ topic: 'any', value: 'x' })
        .catch((error) => error)
      expect(error).toMatchObject({
        code: 'SASL_AUTHENTICATION_FAILED',
        retriable: false,
        outcomeUnknown: false,
      })
      expect(inspect([error, client], { depth: 10 })).not.toContain('wrong-guess')
      expect(requests.filter(({ api }) => api === 'SaslHandshake')).toHaveLength(1)
    },
  )

  test('OAUTHBEARER takes a token from a callback, and an expired one is refused', async () => {
    await expectToProduce('SASL', {
      sasl: { mechanism: 'OAUTHBEARER', token: async () => token(), extensions: { cluster: 'a' } },
    })
    expect(
      await failureOf('SASL', { sasl: { mechanism: 'OAUTHBEARER', token: () => token(-3600) } }),
    ).toMatchObject({
      code: 'SASL_AUTHENTICATION_FAILED',
      message: expect.stringContaining('invalid_token'),
      retriable: false,
    })
  })

  test('OAUTHBEARER gets one token for all connections by client credentials', async () => {
    const forms: string[] = []
    const server = createServer(async (request, response) => {
      forms.push(await text(request))
      const known = request.headers.authorization === `Basic ${btoa('app:a&b')}`
      response.writeHead(known ? 200 : 401)
      response.end(
        JSON.stringify(known ? { access_token: token(), expires_in: 600 } : { error: 'invalid_client' }),
      )
    }).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const tokenEndpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}/token`
    const sasl = {
      mechanism: 'OAUTHBEARER',
      tokenEndpoint,
      clientId: 'app',
      clientSecret: 'a&b',
      scope: 'kafka',
    } as const
    await expectToProduce('SASL', { sasl })
    expect(forms).toEqual(['scope=kafka&grant_type=client_credentials'])
    expect(await failureOf('SASL', { sasl: { ...sasl, clientSecret: 'other' } })).toMatchObject({
      message: expect.stringContaining('answered 401 (invalid_client)'),
      retriable: false,
    })
  })

  test('a custom mechanism runs its own exchange, and one that the broker lacks is named', async () => {
    const sasl: SaslOptions = {
      mechanism: 'PLAIN',
      authenticate: async ({ exchange }) => void (await exchange(`\0ann\0${PASSWORD}`)),
    }
    await expectToProduce('SASL', { sasl })
    expect(await failureOf('SASL', { sasl: { ...sasl, mechanism: 'AWS_MSK_IAM' } })).toMatchObject({
      code: 'UNSUPPORTED_SASL_MECHANISM',
      message: expect.stringContaining('SCRAM-SHA-512'),
    })
  })

  test('sessions are renewed under traffic, with no connection lost', async () => {
    const client = connect('BRIEF', {
      sasl: { mechanism: 'SCRAM-SHA-256', username: 'ann', password: PASSWORD },
    })
    const topic = await newTopic(client)
    const producer = client.producer()
    await producer.send({ topic, value: 'first' })
    const requests = listen<{ api: string }>('tidemark:request')
    const disconnects = listen('tidemark:disconnect')
    let sent = 1n
    while (requests.filter(({ api }) => api === 'SaslHandshake').length < 2)
      expect((await producer.send({ topic, value: 'x' })).offset).toBe(sent++)
    await producer.send({ topic, value: 'last' })
    expect(disconnects).toEqual([])
  })

  test('mutual TLS connects with a trusted certificate and with no other', async () => {
    await expectToProduce('MUTUAL', { tls: { ca: broker.cert, ...user } })
    for (const pair of [{}, stranger])
      expect((await failureOf('MUTUAL', { tls: { ca: broker.cert, ...pair } })).message).toContain(
        'client certificate',
      )
  })

  test('each mismatch of protocols names its remedy', async () => {
    const sasl = { mechanism: 'PLAIN', username: 'ann', password: PASSWORD } as const
    expect(await failureOf('SECURE', { sasl, tls: true })).toMatchObject({
      code: 'TLS_FAILED',
      message: expect.stringContaining('"tls.ca"'),
    })
    expect((await failureOf('SECURE', { sasl })).message).toMatch(/requires? TLS/)
    expect((await failureOf('SASL', { sasl, tls: true })).message).toMatch(/not use TLS/)
    expect((await failureOf('SASL', {})).message).toContain('set the "sasl" option')
    expect((await failureOf('PLAINTEXT', { sasl })).message).toContain('does not expect SASL')
  })
}
