import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { launch, scratch, tidemark } from '../testing/commands.ts'
import { readBrokerEnvironment } from './broker-environment.ts'

const compose = readFileSync(new URL('../../../../examples/compose.yaml', import.meta.url), 'utf8')
const COMPOSE = Object.fromEntries(
  [...compose.matchAll(/^ {6}([A-Z_]+): (.*)$/gm)].map(([, name, value]) => [name, value]),
)
const LOGIN =
  'org.apache.kafka.common.security.plain.PlainLoginModule required username="x" password="y" user_ann="s;e}cret";'
const SASL = {
  KAFKA_LISTENERS: 'IN_SIDE://:0',
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: 'IN_SIDE:SASL_PLAINTEXT',
  KAFKA_SASL_ENABLED_MECHANISMS: 'PLAIN',
}

const read = async (env, host?) => (await readBrokerEnvironment(env, host, () => {})).options

test("the compose example's variables give its listeners, with the host's as the main one", async () => {
  expect(await read(COMPOSE, '0.0.0.0')).toMatchObject({
    host: '0.0.0.0',
    port: 9092,
    advertisedHost: 'localhost',
    listeners: {
      PLAINTEXT: { host: '0.0.0.0', port: 19_092, advertisedHost: 'broker', advertisedPort: 19_092 },
    },
  })
  expect(await read(COMPOSE)).toMatchObject({
    host: undefined,
    listeners: { PLAINTEXT: { host: undefined } },
  })
})

test("the compose example's variables start a cluster", async () => {
  // Only the ports that it binds differ, since a test cannot count on fixed ones being free.
  const env = {
    ...COMPOSE,
    KAFKA_LISTENERS: COMPOSE.KAFKA_LISTENERS.replace(/\d+/g, '0'),
    KAFKA_NODE_ID: '0',
    KAFKA_BROKER_RACK: 'north',
    KAFKA_CONTROLLER_QUORUM_VOTERS: '0@broker:29093',
    KAFKA_KRAFT_MODE: 'true',
  }
  const running = launch(['broker', '--json', '--topic', 'orders', '--control-port', '0'], { env })
  const ready = JSON.parse((await running.waitFor(/.*\n/))[0])
  expect(ready).toMatchObject({
    brokers: ['localhost:9092'],
    listeners: { PLAINTEXT: ['broker:19092'] },
    clusterId: COMPOSE.CLUSTER_ID,
    topics: { orders: 3 },
  })
  expect(await (await fetch(`${ready.controlUrl}/v1/cluster`)).json()).toMatchObject({ nodeIds: [0] })
  running.interrupt()
  expect((await running.done).stderr).toMatch(/no use for KAFKA_KRAFT_MODE\n/)
})

test.each([
  [[], { KAFKA_NUM_PARTITIONS: '3' }, 1],
  [['--env'], { KAFKA_NUM_PARTITIONS: '3' }, 3],
  [['--no-env'], { KAFKA_NODE_ID: '1', KAFKA_NUM_PARTITIONS: '3' }, 1],
  [['--set', 'num.partitions=2'], { KAFKA_NODE_ID: '1', KAFKA_NUM_PARTITIONS: '3' }, 2],
])('with %j and %j a topic has %i partitions', async (flags, env, orders) => {
  const running = launch(['broker', '--json', '--port', '0', '--topic', 'orders', ...flags], { env })
  expect(JSON.parse((await running.waitFor(/.*\n/))[0]).topics).toEqual({ orders })
})

test('PLAIN users come from a variable or from the JAAS file, and stay out of the settings', async () => {
  const file = scratch(
    'jaas.conf',
    `// users\r\nClient { ${LOGIN.replace('ann', 'bob')} };\r\nKafkaServer {\r\n  ${LOGIN}\r\n};`,
  )
  for (const source of [
    { KAFKA_LISTENER_NAME_IN__SIDE_PLAIN_SASL_JAAS_CONFIG: LOGIN },
    { KAFKA_OPTS: `-Xss1m -Djava.security.auth.login.config=${file}` },
  ]) {
    const { sasl, config } = await read({ ...SASL, ...source, KAFKA_SSL_KEY_PASSWORD: 'x' })
    expect([sasl.users, config]).toEqual([{ ann: 's;e}cret' }, {}])
  }
})

test.each([
  [{ KAFKA_LISTENERS: '"PLAINTEXT://:0"' }, 'KAFKA_LISTENERS: expected NAME://HOST:PORT'],
  [{ KAFKA_LISTENERS: 'A://:0' }, 'KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: it must give A one of'],
  [
    { KAFKA_LISTENERS: 'PLAINTEXT://:0', KAFKA_ADVERTISED_LISTENERS: 'B://b:1' },
    'B is not in KAFKA_LISTENERS',
  ],
  [{ KAFKA_LISTENERS: 'SSL://:0' }, 'SSL needs a key store'],
  [SASL, 'KAFKA_LISTENER_NAME_IN__SIDE_PLAIN_SASL_JAAS_CONFIG: PLAIN needs user_NAME'],
  [{ ...SASL, KAFKA_SASL_ENABLED_MECHANISMS: 'GSSAPI' }, 'IN_SIDE needs one of PLAIN'],
  [
    {
      ...SASL,
      KAFKA_SASL_ENABLED_MECHANISMS: 'OAUTHBEARER',
      KAFKA_LISTENER_NAME_IN__SIDE_OAUTHBEARER_SASL_SERVER_CALLBACK_HANDLER_CLASS: 'a.B',
    },
    'cannot run a Java class',
  ],
  [
    { KAFKA_NODE_ID: '1', KAFKA_NUM_PARTITIONS: 'three' },
    'KAFKA_NUM_PARTITIONS: config "num.partitions" must be',
  ],
  [{ KAFKA_NODE_ID: '1', KAFKA_CONTROLLER_QUORUM_VOTERS: '1@a:1,2@b:1' }, 'One mock is a whole cluster'],
  [{ KAFKA_PROCESS_ROLES: 'controller' }, 'KAFKA_PROCESS_ROLES has no broker'],
])('refuses %j', async (env, message) => {
  expect(await tidemark(['broker', '--port', '0'], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  })
})
