import { writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { scratch, withMock } from '../testing/commands.ts'
import { SAVED_FORMS } from '../testing/saved-forms.ts'
import { readClientProperties } from './client-properties.ts'

const SASL = 'security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n'
const jaas = (password) =>
  `sasl.jaas.config=a.PlainLoginModule required username="ann" password="${password}";\n`
const read = (content, warn = () => undefined) => readClientProperties(scratch('c.properties', content), warn)

test.each(SAVED_FORMS)('reads a file saved with %s', async (_name, save) => {
  const text = `# prod\n[kafka]\nbootstrap.servers = a:1, b:2\nSecurity.Protocol: sasl_plaintext\nsasl.mechanism PLAIN\n${jaas('sé;cr=et')}acks=all\n`
  expect(await read(save(text))).toMatchObject({
    brokers: 'a:1, b:2',
    tls: false,
    mechanism: 'PLAIN',
    username: 'ann',
    password: 'sé;cr=et',
  })
})

test('follows continued lines and escapes', async () => {
  const text = `${SASL}sasl.jaas.config=a.B required \\ \n   username='ann' \\\n   password="a\\\\"b\\u00e9";`
  expect(await read(text)).toMatchObject({ username: 'ann', password: 'a"bé' })
})

test.each([';', '//x";', '#x";', '[x]\\\n";'])('a continued line may start with %j', async (start) => {
  const text = `${SASL}; a comment \\\nsasl.jaas.config=a.B required username="ann" password="p${start === ';' ? '"' : ''}\\\n  ${start}\nclient.id=c`
  const password = `p${start.replace(/\\\n|"?;$/g, '')}`
  expect(await read(text)).toMatchObject({ password, clientId: 'c' })
})

test('reads past a comment in Latin-1, and names the line of a value in it', async () => {
  expect(await read(Buffer.from('# Zürich\nclient.id=a', 'latin1'))).toMatchObject({ clientId: 'a' })
  await expect(read(Buffer.from(SASL + jaas('sé'), 'latin1'))).rejects.toThrow('line 3: this is not UTF-8')
})

describe("Strimzi's options", () => {
  const CLIENT =
    'oauth.token.endpoint.uri="https://idp.invalid/t" oauth.client.id="i" oauth.client.secret="s"'
  const file = (options) =>
    `${SASL.replace('=PLAIN', '=OAUTHBEARER')}sasl.jaas.config=a.B required ${options};`
  async function readOptions(options) {
    const warnings = []
    const access = await read(file(options), (text) => warnings.push(text.replace(/^.*?: /, '')))
    return { ...access, warnings }
  }

  test('give a token endpoint, and those with no equivalent are named without their values', async () => {
    const more =
      'oauth.scope=k oauth.audience=a oauth.sasl.extension.pool=p oauth.client.credentials.grant.type=client_credentials'
    expect(
      await readOptions(`${CLIENT} ${more} oauth.ssl.truststore.password=pw oauth.http.retries=1`),
    ).toMatchObject({
      oauth: {
        tokenEndpoint: 'https://idp.invalid/t',
        clientId: 'i',
        clientSecret: 's',
        scope: 'k',
        parameters: { audience: 'a' },
        urlEncodeCredentials: true,
      },
      extensions: { pool: 'p' },
      warnings: ['not used in sasl.jaas.config: oauth.ssl.truststore.password, oauth.http.retries'],
    })
  })

  test.each(['oauth.refresh.token', 'oauth.password.grant.username', 'oauth.client.credentials.grant.type'])(
    'never log in as the client when %s asks for another grant',
    async (name) => {
      expect(await readOptions(`${CLIENT} ${name}=x`)).toMatchObject({
        oauth: undefined,
        warnings: [expect.stringContaining(name)],
      })
    },
  )

  test('give a token, or a file that is read at each login', async () => {
    const { cli } = await withMock({ sasl: { tokens: ['tok'] } })
    const config = scratch('c.properties', file('oauth.access.token="tok"'))
    expect(await cli(['lag', '--command-config', config])).toMatchObject({ status: 0 })
    const path = scratch('token', 'first\n')
    const { oauth } = await readOptions(`oauth.access.token="tok" oauth.access.token.location="${path}"`)
    expect(await oauth.token()).toBe('first')
    writeFileSync(path, 'second')
    expect(await oauth.token()).toBe('second')
  })
})

test("reads librdkafka's names and an OAuth endpoint", async () => {
  const plain = 'security.protocol=sasl_ssl\nsasl.mechanisms=PLAIN\nsasl.username=ann\nsasl.password=pw'
  expect(await read(plain)).toMatchObject({ tls: true, username: 'ann', password: 'pw' })
  const oauth = `security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=https://idp.invalid/t
sasl.oauthbearer.header.urlencode=true
sasl.jaas.config=a.B required clientId="i" clientSecret="s" scope="k" extension_pool="p";`
  expect(await read(oauth)).toMatchObject({
    oauth: {
      tokenEndpoint: 'https://idp.invalid/t',
      clientId: 'i',
      clientSecret: 's',
      scope: 'k',
      urlEncodeCredentials: true,
    },
    extensions: { pool: 'p' },
  })
})

test('warns of security settings that it does not use, and of repeats', async () => {
  const warnings = []
  await read(`${SASL}ssl.truststore.locaton=x\nsasl.password=one\nsasl.password=two`, (text) =>
    warnings.push(text),
  )
  expect(warnings).toEqual([
    expect.stringContaining('line 5: this replaces the setting of line 4'),
    expect.stringContaining('not used: ssl.truststore.locaton'),
  ])
})

test.each([
  ['security.protocol=SSL;', 'line 1: security.protocol: must be one of'],
  ['security.protocol="SSL"', 'A value takes no quotes'],
  ['security.protocol;SSL', 'line 1: expected NAME=VALUE'],
  [jaas('hunter2'), 'must also set security.protocol'],
  ['security.protocol=SASL_SSL', 'must also set sasl.mechanism'],
  [SASL.replace('=PLAIN', '=GSSAPI'), 'line 2: sasl.mechanism: must be one of'],
  [SASL + jaas('hunter2').replaceAll('"', '”'), 'line 3: sasl.jaas.config: expected LoginModule'],
  [SASL + jaas('hun"hunter2'), 'line 3: sasl.jaas.config'],
  ['bootstrap.servers=ann:hunter2@host', 'line 1: bootstrap.servers'],
  [
    'security.protocol=SSL\nssl.truststore.location=absent.pem',
    'line 2: ssl.truststore.location: Cannot read absent.pem',
  ],
  [
    'ssl.keystore.key=-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----',
    'line 1: PEM text follows',
  ],
  ['\n', 'has no connection settings'],
])('refuses %j without showing a secret', async (text, message) => {
  const error = await read(text).catch((thrown) => thrown)
  expect(error.message).toContain(message)
  expect(error.message).not.toContain('hunter2')
})

test('logs in from a file, flags or the environment, in that order of rank', async () => {
  const { cli } = await withMock({ sasl: { users: { ann: 'hunter2' }, tokens: ['tok'] } })
  const file = scratch('c.properties', SASL + jaas('hunter2'))
  const status = async (args, env) => (await cli(args, { env })).status
  expect(await status(['lag', '--command-config', file], { TIDEMARK_SASL_PASSWORD: 'wrong' })).toBe(0)
  expect(await status('lag', { TIDEMARK_COMMAND_CONFIG: file })).toBe(0)
  expect(
    await status('lag --sasl-mechanism scram-sha-512 --sasl-username ann', {
      TIDEMARK_SASL_PASSWORD: 'hunter2',
    }),
  ).toBe(0)
  expect(await status('lag', { TIDEMARK_SASL_MECHANISM: 'OAUTHBEARER', TIDEMARK_SASL_TOKEN: 'tok' })).toBe(0)
  expect(await status('lag --sasl-mechanism PLAIN --sasl-username ann')).toBe(2)
  const refused = await cli(['lag', '--command-config', file, '--sasl-username', 'bob'])
  expect(refused.status).toBe(3)
  expect(refused.stderr).not.toContain('hunter2')
})
