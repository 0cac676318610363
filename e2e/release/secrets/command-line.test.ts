// Feeds a secret, in wrong forms, to every flag, variable and file setting of the command. The settings are
// taken from the program and its source, so a new one is tested as a secret unless it is listed as plain.
import { PassThrough } from 'node:stream'
import { describe, expect, test } from 'vitest'
import { FIELDS, TLS_FILES } from '../../../packages/cli/src/files/broker-file.ts'
import { buildProgram } from '../../../packages/cli/src/program.ts'
import { Terminal } from '../../../packages/cli/src/terminal/terminal.ts'
import { launch, scratch, withMock } from '../../../packages/cli/src/testing/commands.ts'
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

/** These hold names, numbers, times or the paths of plain files, which messages may show. */
const PLAIN = new Set(
  `--advertised-host --advertised-port --allow-host --by-duration --case-timeout --client --compression --concurrency
  --control-allow-host --control-host --control-port --except --format --group --host --id --instance --interval --key
  --key-separator --last --limit --max-lag --max-records --name --nodes --offset --only --output --partition --port
  --prefix --restore --sasl-username --seed --serve --shift-by --snapshot --to-datetime --to-instance --to-offset --topic
  --ui-allow-host --ui-host --ui-port --dead-letter-topic --max-age --partitions --reason --remove-header
  --replication-factor --set-key --set-value --set-value-file --state --stuck --timeout --unset
  TIDEMARK_SASL_USERNAME TIDEMARK_REGISTRY_USERNAME
  --expected-failures --first-node-id --racks firstNodeId racks acls
  host advertisedHost clusterId topics seed`.split(/\s+/),
)
const secretsAmong = (names) => names.filter((name) => !PLAIN.has(name))
const SASL = { users: { ann: 'right' }, tokens: ['right'] }

/** Runs a command to its end, or until it serves, and looks through all that it printed. */
async function expectSilence(args, env = {}) {
  const running = launch(args, { env })
  running.waitFor(/Ctrl-C stops it/).then(running.interrupt, () => undefined)
  const { stdout, stderr, status } = await running.done
  expectNoSecret(stdout + stderr, JSON.stringify({ args, env }).slice(0, 300))
  return { status, stderr }
}
const forAll = (values, run) => Promise.all(values.map(run))

describe('flags', () => {
  const streams = {
    stdout: new PassThrough(),
    stderr: new PassThrough(),
    signal: new AbortController().signal,
  }
  const below = (command) => command.commands.flatMap((each) => [each, ...below(each)])
  const options = below(buildProgram(new Terminal(streams))).flatMap((command) => command.options)
  const flags = secretsAmong([
    ...new Set(options.filter((each) => each.required || each.optional).map(({ long }) => long)),
  ])

  const asText =
    (...start) =>
    () =>
      WRONG_TEXTS.map((text) => [...start, text])
  const asAssignment =
    (name, ...start) =>
    () =>
      [...[':', ': ', ' ', '='].map((sign) => `${name}${sign}${SECRET}==`), SECRET].map((text) => [
        ...start,
        text,
      ])
  const asStore =
    (...start) =>
    (address) =>
      wrongAddresses(address).flatMap((text) => [
        [...start, text],
        [...start, `zookeeper:${text}`],
      ])
  const asCommand = (flag) => (address) =>
    [
      ['--brokers', address],
      ['--mock', '--client', 'kafkajs'],
    ].map((target) => [
      ...['conformance', ...target, '--only', flag === '--client-command' ? 'F4' : 'COMMIT-01'],
      ...[flag, `no-such-program --password=${SECRET}`],
    ])
  const COMMAND_FLAGS = ['client', 'restart', 'move-leader', 'move-coordinator'].map(
    (name) => `--${name}-command`,
  )
  const RUNS = {
    ...Object.fromEntries(COMMAND_FLAGS.map((flag) => [flag, asCommand(flag)])),
    '--brokers': (address) => wrongAddresses(address).map((text) => ['lag', '--brokers', text]),
    '--command-config': asText('lag', '--command-config'),
    '--config': asText('broker', '--port', '0', '--config'),
    '--from': asStore('offsets', 'migrate', '-g', 'g', '--to', 'broker', '--from'),
    '--header': asAssignment('Authorization', 'produce', '-t', 'orders', '--header'),
    '--registry': (address) =>
      wrongAddresses(address).map((text) => ['consume', '-t', 'orders', '--registry', text]),
    '--registry-ca': (address) =>
      asText('consume', '-t', 'orders', '--registry', `https://${address}`, '--registry-ca')(),
    '--sasl-mechanism': asText('lag', '--sasl-mechanism'),
    '--set': () => [
      ...asAssignment('ssl.key.password', 'broker', '--port', '0', '--set')(),
      ...asAssignment('ssl.key.password', 'topics', 'alter', 'orders', '--set')(),
    ],
    '--set-header': asAssignment('Authorization', 'dlq', 'replay', '-g', 'g', '--set-header'),
    '--store': asStore('lag', '-g', 'g', '--store'),
    '--tls-ca': asText('lag', '--tls-ca'),
    '--tls-cert': asText('lag', '--tls-cert'),
    '--tls-key': asText('lag', '--tls-key'),
    '--to': asStore('offsets', 'migrate', '-g', 'g', '--from', 'broker', '--to'),
  }

  test('each is either plain or tested here', () => {
    expect(flags.sort()).toEqual(Object.keys(RUNS).sort())
  })

  test.each(Object.keys(RUNS))('%s', async (flag) => {
    const { env } = await withMock({ topics: { orders: 1 } })
    const outcomes = await forAll(RUNS[flag](env.TIDEMARK_BROKERS), (args) => expectSilence(args, env))
    expect(outcomes.map(({ status }) => status)).toContain(2)
    expect(outcomes.filter(({ stderr }) => /unknown|required option/.test(stderr))).toEqual([])
  })

  test.each([
    ['lag', `--password=${SECRET}`],
    ['lag', `--password:${SECRET}`],
    ['lag', `--password ${SECRET}`],
    ['lag', `--password='${SECRET}'\n${SECRET}`],
    ['lag', '--sasl-password', SECRET],
    ['lag', `-p${SECRET}`],
    ['lag', `--tls=${SECRET}`],
    ['lag', '--sasl-username', 'ann', SECRET],
    ['lag', '--tls-key', '-----BEGIN', 'PRIVATE', 'KEY-----', SECRET, '-----END', 'PRIVATE', 'KEY-----'],
    ['lag', `-----BEGIN PRIVATE KEY-----\n${SECRET}`],
    ['broker', '--port', `' is invalid. ${SECRET}`],
    [`TIDEMARK_SASL_PASSWORD=${SECRET}`, 'lag'],
    [`--tls-key=${SECRET}`, 'lag'],
  ])('a mistyped command line, %#', async (...args) => {
    expect(await expectSilence(args)).toMatchObject({ status: 2 })
  })
})

describe('variables', () => {
  const names = secretsAmong(namesIn(sourcesOf('cli/src'), /\b(TIDEMARK_[A-Z_]+)/g))

  test('are found in the source', () => {
    expect(names).toEqual(
      expect.arrayContaining(['TIDEMARK_TLS_KEY', 'TIDEMARK_SASL_PASSWORD', 'TIDEMARK_UI_TOKEN']),
    )
  })

  const forRegistry = (name) => name.startsWith('TIDEMARK_REGISTRY_')

  test.each(names.filter(forRegistry))('%s', async (name) => {
    const [{ env, cluster }, server] = [await withMock({ topics: { orders: 1 } }), await refusingServer()]
    await cluster.append('orders', [{ value: Buffer.of(0, 0, 0, 0, 1) }])
    const user = name.endsWith('PASSWORD') ? { TIDEMARK_REGISTRY_USERNAME: 'ann' } : {}
    const outcomes = await forAll(WRONG_TEXTS, (value) =>
      expectSilence(`consume -t orders --registry http://${server}`, { ...env, ...user, [name]: value }),
    )
    expect(outcomes.map(({ status }) => status)).not.toContain(0)
  })

  test.each(names.filter((name) => !forRegistry(name)))('%s', async (name) => {
    const { env } = await withMock({ sasl: SASL })
    const values = name === 'TIDEMARK_BROKERS' ? wrongAddresses(env.TIDEMARK_BROKERS) : WRONG_TEXTS
    const password = {
      TIDEMARK_SASL_MECHANISM: 'PLAIN',
      TIDEMARK_SASL_USERNAME: 'ann',
      TIDEMARK_SASL_PASSWORD: 'right',
    }
    const token = { TIDEMARK_SASL_MECHANISM: 'OAUTHBEARER', TIDEMARK_SASL_TOKEN: 'right' }
    const outcomes = await forAll(values, (value) =>
      forAll(
        [
          ['lag', password],
          ['ui', token],
          ['lag --serve 0', password],
          ['broker --port 0 --control-port 0 --ui', {}],
        ],
        ([args, login]) => expectSilence(args, { ...env, ...login, [name]: value }),
      ),
    )
    // Unless a run refuses the variable, none has read it.
    expect(outcomes.flat().some(({ status }) => status !== 0)).toBe(true)
  })
})

describe('a file that holds the secret', () => {
  const properties = (text) => ['lag', '--command-config', scratch('c.properties', text)]
  const brokerTls = (name) => (path) => [
    'broker',
    '--port',
    '0',
    '--config',
    scratch('b.json', JSON.stringify({ tls: { [name]: path } })),
  ]

  test.each([
    ...['--command-config', '--tls-ca', '--tls-cert', '--tls-key'].map((flag) => [
      flag,
      (path) => ['lag', flag, path],
    ]),
    ['--config', (path) => ['broker', '--port', '0', '--config', path]],
    ...[...TLS_FILES.keys()].map((name) => [`tls.${name}`, brokerTls(name)]),
    ['ssl.keystore.location', (path) => properties(`security.protocol=SSL\nssl.keystore.location=${path}`)],
    [
      'oauth.access.token.location',
      (path) =>
        properties(
          `security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\nsasl.jaas.config=a.B required oauth.access.token.location="${path}";`,
        ),
    ],
  ])('%s', async (_name, argsFor) => {
    const { env } = await withMock({ sasl: SASL })
    const outcomes = await forAll(WRONG_TEXTS, (text) => expectSilence(argsFor(scratch('secret', text)), env))
    expect(outcomes.map(({ status }) => status)).not.toContain(0)
  })
})

describe('client.properties', () => {
  const sources = sourcesOf('cli/src/cluster')
  const settings = namesIn(sources, /settings\s*\.(?:get|read|inside)\(\s*'([\w.]+)'/g)
  const jaasOptions = namesIn(sources, /jaas\s*\.(?:get|read)\(\s*'([\w.]+)'/g)
  const isAddress = (name) => /servers|\.ur[il]$/.test(name)
  const continued = (text) => text.replaceAll('\n', '\\\n')
  const lag = (text, env) => expectSilence(['lag', '--command-config', scratch('c.properties', text)], env)

  /** Files that work but for the login, one for each way of logging in. */
  const logins = (server) => [
    ['PLAIN', 'username=ann password=x'],
    ['OAUTHBEARER', 'clientId=i clientSecret=x', `sasl.oauthbearer.token.endpoint.url=http://${server}/`],
    ['OAUTHBEARER', `oauth.token.endpoint.uri="http://${server}/" oauth.client.id=i oauth.client.secret=x`],
  ]
  const file = (protocol, [mechanism, jaas, more = ''], option = '') =>
    `security.protocol=${protocol}\nsasl.mechanism=${mechanism}\n${more}\nsasl.jaas.config=a.B required ${jaas} ${option};\n`

  test('its settings are found in the source', () => {
    expect(settings).toEqual(
      expect.arrayContaining(['ssl.keystore.key', 'ssl.key.password', 'sasl.jaas.config']),
    )
    expect(jaasOptions).toEqual(expect.arrayContaining(['password', 'clientSecret', 'oauth.access.token']))
  })

  test.each([...secretsAmong(settings), 'ssl.unknown.password'])('%s', async (name) => {
    const [{ env }, server] = [await withMock({ sasl: SASL }), await refusingServer()]
    const values = isAddress(name) ? wrongAddresses(server) : WRONG_TEXTS
    const [password, endpoint] = logins(server)
    // The missing password ends the command once it has tried the keys, before it waits for a connection.
    const start = name.startsWith('ssl.')
      ? 'security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n'
      : file('SASL_PLAINTEXT', name.includes('oauth') ? endpoint : password)
    await forAll(values, (value) =>
      forAll([`=${value}`, `=${continued(value)}`, `=\n${value}`], (rest) =>
        lag(`${start}${name}${rest}`, env),
      ),
    )
  })

  test.each([...secretsAmong(jaasOptions), 'extension_key', 'oauth.refresh.token'])(
    '%s in sasl.jaas.config',
    async (name) => {
      const [{ env }, server] = [await withMock({ sasl: SASL }), await refusingServer()]
      const values = isAddress(name) ? wrongAddresses(server) : WRONG_TEXTS
      const login = logins(server)[name.startsWith('oauth') ? 2 : /^(username|password)$/.test(name) ? 0 : 1]
      await forAll(values, (value) =>
        forAll([`${name}="${continued(value)}"`, `${name}=${continued(value)}`], (option) =>
          lag(file('SASL_PLAINTEXT', login, option), env),
        ),
      )
    },
  )

  test('given to a command that wants a report', async () => {
    const path = scratch('c.properties', SECRET)
    expect(await expectSilence(['conformance', 'compare', path, path])).toMatchObject({ status: 2 })
  })
})

test.each([
  'KAFKA_LISTENER_NAME_SASL__SSL_PLAIN_SASL_JAAS_CONFIG',
  'KAFKA_OPTS',
  'KAFKA_SSL_KEYSTORE_KEY',
  'KAFKA_SSL_KEYSTORE_LOCATION',
  'KAFKA_SSL_KEYSTORE_FILENAME',
  'KAFKA_DELEGATION_TOKEN_SECRET_KEY',
])("the image's variable %s", async (name) => {
  const login = `a.PlainLoginModule required user_ann="${SECRET}";`
  const env = {
    KAFKA_LISTENERS: name.includes('TOKEN') ? 'PLAINTEXT://:0' : 'SASL_SSL://:0',
    KAFKA_SASL_ENABLED_MECHANISMS: 'PLAIN',
    KAFKA_LISTENER_NAME_SASL__SSL_PLAIN_SASL_JAAS_CONFIG: name === 'KAFKA_OPTS' ? '' : login,
  }
  const inFile = (text) =>
    `-Djava.security.auth.login.config=${scratch('jaas', `KafkaServer { a.PlainLoginModule ${text} };`)}`
  await forAll(WRONG_TEXTS, (text) =>
    expectSilence(['broker'], { ...env, [name]: name === 'KAFKA_OPTS' ? inFile(text) : text }),
  )
})

describe("the broker's file", () => {
  const broker = (name, text) => expectSilence(['broker', '--port', '0', '--config', scratch(name, text)])
  const places = [
    ...secretsAmong(FIELDS),
    ...[...TLS_FILES.keys(), 'passphrase', 'ticketKeys'].map((name) => `tls/${name}`),
    ...['users', 'users/ann', 'tokens', 'mechanisms', 'password'].map((name) => `sasl/${name}`),
    ...['tls/key', 'tls/passphrase', 'sasl/users'].map((name) => `listeners/A/${name}`),
    'config/ssl.key.password',
  ]

  test.each(places)('%s', async (place) => {
    const values = [...WRONG_TEXTS, PIN, [SECRET, PIN], { [`ann:${SECRET}`]: PIN }].map((value) =>
      JSON.stringify(value),
    )
    const broken = [SECRET, `'${SECRET}'`, `"${SECRET}\n${SECRET}"`, `"${SECRET}\\x"`]
    await forAll([...values, ...broken], (json) =>
      broker(
        'b.json',
        place.split('/').reduceRight((inner, name) => `{"${name}":${inner}}`, json),
      ),
    )
  })

  test('as server.properties', async () => {
    const lines = WRONG_TEXTS.flatMap((text) => [`ssl.key.pasword=${text}`, `num.partitions=1\n${text}`])
    for (const outcome of await forAll(lines, (text) => broker('server.properties', text)))
      expect(outcome.status).toBe(2)
    await forAll(WRONG_TEXTS, (text) => broker('server.properties', `ssl.key.password=${text}`))
  })
})
