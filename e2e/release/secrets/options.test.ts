// Feeds a secret, in wrong forms, to every option of the libraries that can hold one, and looks through the
// errors, with their causes, and the log.
import { inspect } from 'node:util'
import {
  createClient,
  createProducer,
  schemaRegistry,
  tokenEndpointSasl,
  zookeeperOffsetStore,
} from '@tidemark/client'
import { runClientConformance, runConformance } from '@tidemark/conformance'
import { Kafka, logLevel } from '@tidemark/kafkajs'
import { connectMockCluster, startMockCluster } from '@tidemark/mock-broker'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { withMock } from '../../../packages/cli/src/testing/commands.ts'
import {
  expectNoSecret,
  namesIn,
  PIN,
  refusingServer,
  SECRET,
  sourcesOf,
  WRONG_TEXTS,
  wrongAddresses,
} from './wrong-forms.ts'

const WRONG_VALUES = [
  ...WRONG_TEXTS,
  PIN,
  BigInt(PIN),
  Buffer.from(SECRET),
  [SECRET, PIN],
  [{ pem: SECRET, buf: SECRET, passphrase: PIN }],
  { [`ann: ${SECRET}`]: PIN },
  { password: SECRET },
]
const tlsPlaces = (name) => [
  name,
  ...['key', 'cert', 'ca', 'pfx', 'passphrase'].map((part) => `${name}.${part}`),
]
const password = { mechanism: 'PLAIN', username: 'ann', password: 'x' }
const endpointAt = (server) => ({
  mechanism: 'OAUTHBEARER',
  tokenEndpoint: `http://${server}/`,
  clientId: 'i',
  clientSecret: 'x',
})

/** Each entry point: how to use it, and the places to put a secret in, by the options that they start from. */
const ENTRIES = {
  createClient: {
    package: 'client',
    async use(options, { brokers, logger }) {
      await using client = createClient({
        brokers,
        logger,
        bootstrapTimeoutMs: 0,
        connectTimeoutMs: 500,
        ...options,
      })
      await client.admin.describeCluster()
    },
    cases: (server) => [
      [{}, ['brokers', 'sasl', ...tlsPlaces('tls')]],
      [{ sasl: password }, ['sasl.password', 'sasl.mechanism']],
      [
        { sasl: { mechanism: 'OAUTHBEARER', token: () => 'x' } },
        ['sasl.token', 'sasl.token()', 'sasl.extensions', 'sasl.extensions.key'],
      ],
      [
        { sasl: endpointAt(server) },
        ['sasl.tokenEndpoint', 'sasl.clientSecret', 'sasl.parameters', 'sasl.parameters.assertion'],
      ],
    ],
  },
  createProducer: {
    package: 'client',
    async use({ oauth, ...options }, { brokers, logger }) {
      const sasl = oauth && tokenEndpointSasl(oauth)
      await using producer = createProducer({ brokers, logger, bootstrapTimeoutMs: 0, sasl, ...options })
      await producer.send({ topic: 'orders', value: 'a' })
    },
    cases: (server) => [
      [{ sasl: password }, ['sasl', 'sasl.password']],
      [{ oauth: endpointAt(server) }, ['oauth', 'oauth.tokenEndpoint', 'oauth.clientSecret']],
    ],
  },
  schemaRegistry: {
    package: 'client',
    async use(options) {
      await using registry = schemaRegistry({ retryTimeoutMs: 0, ...options })
      await registry.avro({ schema: '"string"' }).serialize('a', { topic: 't', role: 'value' })
    },
    cases: (server) => [
      [
        { url: `http://${server}` },
        ['url', 'auth', 'auth.token', 'auth.token()', 'headers', 'headers.x-api-key'],
      ],
      [{ url: `http://${server}`, auth: { username: 'ann' } }, ['auth.password']],
      [{ url: `https://${server}` }, tlsPlaces('tls')],
    ],
  },
  zookeeperOffsetStore: { package: 'client', use: zookeeperOffsetStore, cases: () => [[{}, ['connect']]] },
  startMockCluster: {
    package: 'mock-broker',
    use: async (options, { logger }) => (await startMockCluster({ logger, ...options })).close(),
    cases: () => [
      [{}, ['sasl', 'sasl.users', 'sasl.users.ann', 'sasl.tokens', 'control', 'control.token']],
      [{ tls: { key: 'x', cert: 'x' } }, [...tlsPlaces('tls'), 'tls.ticketKeys']],
    ],
  },
  connectMockCluster: {
    package: 'mock-broker',
    use: ({ url, ...options }) => connectMockCluster(url, options),
    cases: (server) => [[{ url: `http://${server}` }, ['url', 'token']]],
  },
  runConformance: {
    package: 'conformance',
    use: (options, { brokers }) => runConformance({ brokers, only: ['COMMIT-01'], ...options }),
    cases: () => [
      [{}, ['brokers', 'sasl', ...tlsPlaces('tls')]],
      [{ sasl: password }, ['sasl.password']],
      [{ sasl: { mechanism: 'OAUTHBEARER' } }, ['sasl.token', 'sasl.token()']],
    ],
  },
  runClientConformance: {
    package: 'conformance',
    use: (options, { brokers }) => runClientConformance('tidemark', { brokers, ...options }),
    cases: () => [[{ sasl: password }, ['brokers', 'sasl.password']]],
  },
  Kafka: {
    package: 'kafkajs',
    async use(options, { brokers, logger }) {
      const quick = { retry: { retries: 0 }, connectionTimeout: 250, authenticationTimeout: 250 }
      const admin = new Kafka({
        brokers,
        logLevel: logLevel.DEBUG,
        logCreator: () => logger.debug,
        ...quick,
        ...options,
      }).admin()
      await admin.connect().finally(() => admin.disconnect())
    },
    cases: () => [
      [{}, ['brokers', 'sasl', ...tlsPlaces('ssl')]],
      [{ sasl: password }, ['sasl.password']],
      [{ sasl: { mechanism: 'oauthbearer' } }, ['sasl.oauthBearerProvider', 'sasl.oauthBearerProvider()']],
      [{ sasl: { mechanism: 'aws' } }, ['sasl.secretAccessKey', 'sasl.sessionToken']],
    ],
  },
}

/** A name that ends in `()` gets a function that gives the value. */
function withValue(options, [name, ...rest], value) {
  if (name.endsWith('()')) return { ...options, [name.slice(0, -2)]: () => value }
  return { ...options, [name]: rest.length === 0 ? value : withValue(options?.[name], rest, value) }
}

/** Names that the search below finds, and that are switches or are not options. */
const NOT_SECRETS = [
  'client urlEncodeCredentials',
  'client withTokenEndpoint',
  'mock-broker controlUrl',
  // A field of a snapshot, and no option.
  'mock-broker credential',
  'kafkajs tls',
]

const places = Object.entries(ENTRIES).flatMap(([entry, { cases }]) =>
  cases('').flatMap(([, names], index) => names.map((place) => ({ entry, index, place }))),
)

/** Uses an entry point once for each set of options, and looks through every outcome and log line. */
async function expectSilence(entry, optionSets, what) {
  const { cluster } = await withMock({ sasl: { users: { ann: 'right' }, tokens: ['right'] } })
  const seen = []
  const log = (...entries) => void seen.push(entries)
  const context = { brokers: cluster.brokers, logger: { debug: log, info: log, warn: log, error: log } }
  const outcomes = await Promise.allSettled(
    optionSets.map(async (options) => ENTRIES[entry].use(options, context)),
  )
  expect(outcomes.map(({ status }) => status)).toContain('rejected')
  for (const each of [...outcomes, ...seen])
    expectNoSecret(inspect(each, { depth: null, maxStringLength: null }), what)
}

test.each(places)('$entry: $place', async ({ entry, index, place }) => {
  const server = await refusingServer()
  const [start] = ENTRIES[entry].cases(server)[index]
  const isAddress = /^(brokers|url|connect)$|Endpoint$/.test(place)
  const values = isAddress ? wrongAddresses(server) : WRONG_VALUES
  await expectSilence(
    entry,
    values.map((value) => withValue(start, place.split('.'), value)),
    place,
  )
})

describe.each(['HTTP_PROXY', 'HTTPS_PROXY'])('the password in %s', (name) => {
  test.each(['createClient', 'schemaRegistry'])('%s', async (entry) => {
    const server = await refusingServer()
    const url = `${name === 'HTTP_PROXY' ? 'http' : 'https'}://${server}/`
    const options =
      entry === 'createClient' ? { sasl: { ...endpointAt(server), tokenEndpoint: url } } : { url }
    onTestFinished(() => void vi.unstubAllEnvs())
    for (const each of Object.keys(process.env)) if (/_proxy$/i.test(each)) vi.stubEnv(each, undefined)
    const unescaped = ['#', '/', '%', ' '].map((sign) => `http://ann:${SECRET}${sign}${SECRET}@${server}`)
    for (const value of [...wrongAddresses(server), ...unescaped, `"http://ann:${SECRET}@${server}"`]) {
      vi.stubEnv(name, value)
      await expectSilence(entry, [options], value)
    }
  })
})

test.each(['client', 'mock-broker', 'conformance', 'kafkajs'])(
  'every option of %s that may hold a secret is tested',
  (name) => {
    const declaring = sourcesOf(`${name}/src`).filter((text) =>
      /from 'valibot'|interface KafkaConfig|type SASLOptions/.test(text),
    )
    const suspects = namesIn(
      declaring,
      /\b(\w*(?:password|secret|tokens?|passphrase|credentials?|assertion|apikey|privatekey|auth|tls|ssl|sasl|proxy|url|uri|endpoint))\??: /gi,
    )
    const tested = places
      .filter(({ entry }) => ENTRIES[entry].package === name)
      .flatMap(({ place }) => place.split(/\W+/))
    expect(suspects).not.toEqual([])
    expect(
      suspects.filter((option) => !tested.includes(option) && !NOT_SECRETS.includes(`${name} ${option}`)),
    ).toEqual([])
  },
)
