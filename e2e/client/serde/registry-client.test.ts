import { execFile } from 'node:child_process'
import { createSecureContext } from 'node:tls'
import { inspect, promisify } from 'node:util'
import { schemaRegistry, validatedSerde } from '@tidemark/client'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { httpServer } from '../../support/http-server.ts'
import { FakeRegistry } from './testing/fake-registry.ts'

const context = { topic: 'orders', role: 'value' }
const written = (id) => Buffer.from([0, 0, 0, 0, id, 2, 0x61])
let fake: FakeRegistry
beforeEach(async () => {
  fake = await FakeRegistry.start()
  fake.register('orders-value', { schema: '"string"' })
  return () => fake.close()
})

function connect(options = {}) {
  const registry = schemaRegistry({ url: fake.url, ...options })
  onTestFinished(() => registry.close())
  return registry
}
const read = async (options, id = 1) => connect(options).avro().deserialize(written(id), context)

test('asks once for a schema that many records wait for, and then needs no promise', async () => {
  const serde = connect().avro()
  expect(await Promise.all([1, 2, 3].map(() => serde.deserialize(written(1), context)))).toEqual([
    'a',
    'a',
    'a',
  ])
  await Promise.all([1, 2].map(() => serde.serialize('a', context)))
  expect([serde.deserialize(written(1), context), serde.serialize('a', context)]).toEqual(['a', written(1)])
  expect(fake.requests).toEqual([
    'GET /schemas/ids/1?subject=orders-value',
    'GET /subjects/orders-value/versions/latest',
  ])
})

test('keeps no more schemas than cacheSize', async () => {
  fake.register('other', { schema: '{"type":"string"}' })
  const serde = connect({ cacheSize: 1 }).avro()
  for (const id of [1, 2, 2, 1]) await serde.deserialize(written(id), context)
  expect(fake.requests).toHaveLength(3)
})

test('names subjects by topic and role or as told, escaped, under the base path', async () => {
  const registry = connect({ url: `${fake.url}/registry/` })
  await registry.avro({ schema: 'string' }).serialize('a', { topic: 'orders', role: 'key' })
  await registry.avro({ schema: 'string', subject: ({ topic }) => `${topic}/../x?y` }).serialize('a', context)
  await expect(registry.avro({ subject: '..' }).serialize('a', context)).rejects.toThrow(/not a subject name/)
  expect(fake.requests).toEqual([
    'POST /registry/subjects/orders-key/versions',
    'POST /registry/subjects/orders%2F..%2Fx%3Fy/versions',
  ])
})

test('only looks a schema up when autoRegister is off', async () => {
  const write = (schema, data) => connect().avro({ schema, autoRegister: false }).serialize(data, context)
  expect(await write('string', 'a')).toEqual(written(1))
  await expect(write('int', 1)).rejects.toThrow(
    /find the schema under subject 'orders-value'.* 404: Schema not found \(40403\)/,
  )
})

describe('contexts', () => {
  const schemaOf = (field, type = 'string') =>
    JSON.stringify({ type: 'record', name: field, fields: [{ name: field, type }] })
  const serve = (answers) => {
    fake.intercept = ({ url }) => {
      const answer = answers[decodeURIComponent(url)]
      return answer ? [200, answer] : [404, { error_code: 40403, message: 'Schema not found' }]
    }
  }

  test('one id is another schema for a subject of another context', async () => {
    serve({
      '/schemas/ids/1?subject=a-value': { schema: schemaOf('a') },
      '/schemas/ids/1?subject=b-value': { schema: schemaOf('b') },
    })
    const serde = connect().avro()
    for (const topic of ['a', 'a', 'b', 'b', 'a'])
      expect(await serde.deserialize(written(1), { topic, role: 'value' })).toEqual({ [topic]: 'a' })
  })

  test("a reference is looked up in its parent's context, even once it is deleted", async () => {
    const references = [{ name: 'b', subject: 'part', version: 3 }]
    serve({
      '/schemas/ids/1?subject=orders-value': {
        subject: ':.eu:orders-value',
        schema: schemaOf('a', 'b'),
        references,
      },
      '/subjects/:.eu:part/versions/3?deleted=true': { schema: schemaOf('b') },
    })
    expect(await read({})).toEqual({ a: { b: 'a' } })
  })

  test("an id of another subject is found in the subject's context", async () => {
    serve({ '/schemas/ids/1?subject=:.eu:': { schema: '"string"' } })
    expect(await connect().avro({ subject: ':.eu:copies' }).deserialize(written(1), context)).toBe('a')
  })
})

describe('failures', () => {
  const answerFirst = (count, answer) => {
    fake.intercept = () => (fake.requests.length <= count ? answer : undefined)
  }

  test("an id that the registry keeps denying is the record's fault, as is one that it could never issue", async () => {
    const serde = connect().avro()
    await expect(serde.deserialize(written(9), context)).rejects.toMatchObject({
      code: 'SCHEMA_REGISTRY_FAILED',
      retriable: false,
    })
    expect(() => serde.deserialize(Buffer.from('00ff000000', 'hex'), context)).toThrow(
      /zero byte and schema id/,
    )
    expect(fake.requests).toHaveLength(4)
  })

  test('an id that a follower does not know yet is found', async () => {
    answerFirst(1, [404, { error_code: 40403, message: 'Schema 1 not found' }])
    expect(await read({})).toBe('a')
  })

  test.each([
    [[401, { error_code: 40101 }]],
    [[403, { error_code: 40301 }]],
    [[404, 'no route']],
    [[404, { error_code: 404 }]],
    [[200, '<html>']],
    [[200, { status: 'starting' }]],
    [[200, { schema: '"Unheard"' }]],
    [[302, '']],
    [[429, {}]],
    [[503, 'down']],
    ['hang'],
  ])("%j is not the record's fault, and is not remembered", async (answer) => {
    const serde = connect({ timeoutMs: 300 }).avro()
    fake.intercept = () => answer
    await expect(serde.deserialize(written(1), context)).rejects.toMatchObject({
      name: 'KafkaError',
      retriable: true,
    })
    fake.intercept = () => undefined
    expect(await vi.waitFor(() => serde.deserialize(written(1), context), 30_000)).toBe('a')
  })

  test.each([
    [
      'a token function that hangs',
      { auth: { token: () => new Promise(() => undefined) }, timeoutMs: 50 },
      {},
    ],
    ["a mistake in the reader's own schema", {}, { schema: 'Unheard' }],
    ['a subject function that throws', {}, { subject: () => null.name }],
  ])("%s is not the record's fault", async (_, options, serdeOptions) => {
    const reading = async () => connect(options).avro(serdeOptions).deserialize(written(1), context)
    await expect(reading()).rejects.toMatchObject({ retriable: true })
  })

  test("a reference that is gone is not the record's fault", async () => {
    fake.register('other', { schema: '"Gone"', references: [{ name: 'Gone', subject: 'gone', version: 1 }] })
    await expect(read({}, 2)).rejects.toMatchObject({
      retriable: true,
      message: expect.stringContaining("'gone'"),
    })
  })

  test.each([
    [
      409,
      { error_code: 409, message: 'Schema being registered is incompatible' },
      /register .* 409: .*incompatible/,
    ],
    [401, {}, /401. Check option "auth"/],
  ])('a send that is refused with %d fails at once', async (status, body, message) => {
    fake.intercept = () => [status, body]
    await expect(connect().avro({ schema: 'int' }).serialize(1, context)).rejects.toThrow(message)
    expect(fake.requests).toHaveLength(1)
  })

  test('a send outlasts an outage, for up to retryTimeoutMs', async () => {
    answerFirst(3, [503, {}])
    await expect(connect({ retryTimeoutMs: 0 }).avro().serialize('a', context)).rejects.toMatchObject({
      retriable: true,
    })
    expect(await connect().avro().serialize('a', context)).toEqual(written(1))
  })

  test('a validated send reads its value back without asking the registry again', async () => {
    const anything = { '~standard': { version: 1, vendor: 'test', validate: (value) => ({ value }) } }
    fake.intercept = () => (fake.requests.length > 1 ? [503, 'down'] : undefined)
    expect(await validatedSerde(anything, connect().avro()).serialize('a', context)).toEqual(written(1))
  })

  test('a send waits for Retry-After', async () => {
    const times = []
    fake.intercept = () =>
      times.push(performance.now()) === 1 ? [429, {}, { 'retry-after': '1' }] : undefined
    expect(await connect().avro().serialize('a', context)).toEqual(written(1))
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000)
  })

  test('a long Retry-After stops the requests for every schema', async () => {
    fake.intercept = () => [429, {}, { 'retry-after': new Date(Date.now() + 200_000).toUTCString() }]
    const registry = connect()
    for (const id of [1, 2])
      await expect(registry.avro().deserialize(written(id), context)).rejects.toThrow(
        /asked not to be called/,
      )
    expect(fake.requests).toHaveLength(1)
  })

  test.each([
    ['<html>', /did not answer in JSON/],
    [{ hello: 1 }, /no valid "schema"/],
  ])('a server that is no registry is called so (%#)', async (body, message) => {
    fake.intercept = () => [200, body]
    await expect(read({})).rejects.toThrow(message)
  })

  test('moves on to the next address, and stays with it', async () => {
    const failing = await FakeRegistry.start()
    onTestFinished(() => failing.close())
    failing.intercept = () => [500, {}]
    const serde = connect({ url: [failing.url, fake.url] }).avro()
    await serde.deserialize(written(1), context)
    await serde.serialize('a', context)
    expect([failing.requests.length, fake.requests.length]).toEqual([1, 2])
  })

  test('close ends a request in flight, and can be repeated', async () => {
    fake.intercept = () => 'hang'
    const registry = connect({ timeoutMs: 600_000 })
    const failed = expect(registry.avro().deserialize(written(1), context)).rejects.toMatchObject({
      code: 'CLOSED',
      retriable: true,
    })
    await vi.waitUntil(() => fake.requests.length > 0, 30_000)
    await registry.close()
    await failed
  })

  test('a process that never closes its client still exits, and loads no library that it does not use', async () => {
    const program = `
      import { createRequire } from 'node:module'
      import { schemaRegistry } from '@tidemark/client'
      const loaded = () => ['undici', 'lru-cache', 'avsc', 'protobufjs', 'ajv', 'msgpackr'].filter((name) =>
        Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('/node_modules/' + name + '/')))
      console.log(loaded().join())
      await schemaRegistry({ url: '${fake.url}', timeoutMs: 600000 }).avro().serialize('a', ${JSON.stringify(context)})
      console.log(loaded().join())`
    const flags = ['--import', 'tsx', '--input-type=module', '-e', program]
    const { stdout } = await promisify(execFile)(process.execPath, flags, { timeout: 50_000 })
    expect(stdout).toBe('\nundici,lru-cache,avsc\n')
  })
})

describe('redirects and proxies', () => {
  const secrets = { auth: { token: 's3cret' }, headers: { 'x-api-key': 's3cret' } }

  test('a redirect within the origin keeps the credentials', async () => {
    fake.intercept = ({ url, headers }) => {
      if (!url.startsWith('/registry')) return [308, '', { location: `/registry${url}` }]
      return headers.authorization && headers['x-api-key'] ? undefined : [401, {}]
    }
    expect(await connect(secrets).avro({ schema: 'string' }).serialize('a', context)).toEqual(written(1))
  })

  test('another origin gets no credentials', async () => {
    const { url } = await httpServer(({ url }, response) =>
      response.writeHead(307, { location: fake.url + url }).end(),
    )
    const seen = []
    fake.intercept = ({ rawHeaders }) => void seen.push(...rawHeaders)
    expect(await read({ url, ...secrets })).toBe('a')
    expect(seen.join()).not.toContain('s3cret')
    fake.intercept = () => [401, {}]
    await expect(read({ url, ...secrets })).rejects.toThrow(`after a redirect to ${fake.url}`)
    await expect(read({ url, tls: { secureContext: createSecureContext() } })).rejects.toThrow(
      /not sent to another origin/,
    )
  })

  test('an HTTPS registry is reached through a tunnel, and a proxy that hangs is named', async () => {
    const { url, server } = await httpServer(() => undefined)
    const tunnels = []
    server.on('connect', (request, socket) => {
      tunnels.push([request.url, request.headers.authorization])
      onTestFinished(() => void socket.destroy())
      socket.on('error', () => undefined)
    })
    vi.stubEnv('https_proxy', url)
    vi.stubEnv('no_proxy', '')
    onTestFinished(() => void vi.unstubAllEnvs())
    const reading = read({ url: fake.url.replace('http', 'https'), timeoutMs: 1000, ...secrets })
    await expect(reading).rejects.toThrow(/1000 ms passed; the environment sets a proxy in .*https_proxy/)
    await vi.waitUntil(() => tunnels.length > 0, 30_000)
    expect(tunnels).toEqual([[new URL(fake.url).host, undefined]])
  })
})

describe('credentials', () => {
  const basic = `Basic ${Buffer.from('ann:s3cr/et').toString('base64')}`
  const ways = [
    ['a password', () => ({ auth: { username: 'ann', password: 's3cr/et' } }), basic],
    ['a password in the address', () => ({ url: fake.url.replace('//', '//ann:s3cr%2Fet@') }), basic],
    ['a token', () => ({ auth: { token: 's3cret' } }), 'Bearer s3cret'],
    ['a token function', () => ({ auth: { token: async () => 's3cret' } }), 'Bearer s3cret'],
    ['a header', () => ({ headers: { authorization: 'Key s3cret' } }), 'Key s3cret'],
  ]

  test.each(ways)('%s is sent, and never shown', async (_, options, header) => {
    fake.intercept = ({ headers }) => (headers.authorization === header ? undefined : [401, {}])
    expect(await read(options())).toBe('a')
    for (const status of [400, 401, 502]) {
      fake.intercept = ({ headers }) => [status, { message: `you sent ${headers.authorization}` }]
      const shown = inspect([await read(options()).catch((error) => error), connect(options())], { depth: 9 })
      expect(shown).toContain(`answered ${status}`)
      expect(shown).not.toContain('s3cr')
      expect(shown).not.toContain(basic.slice(6))
    }
  })

  test.each([
    [{ url: 'ann:s3cret@registry:8081' }, /"url" must be an http/],
    [{ url: 'http://ann:s3cret@' }, /"url" must be an http/],
    [{ url: 'http://ann:s3cret@127.0.0.1', auth: { token: 's3cret' } }, /not both/],
    [{ auth: { user: 'ann', password: 's3cret' } }, /"auth/],
    [{ auth: { token: 's3cret\n' } }, /"auth.token" has a line break/],
    [{ headers: { 'x-key': 's3cret\r\n' } }, /"headers.x-key" has a line break/],
    [{ headers: { 'x-key: s3cret': '' } }, /"headers" has a name/],
    [{ tls: { key: 's3cret.pem' } }, /"tls" cannot be used .* not its path/],
    [{ tls: { cert: 's3cret.pem' } }, /"tls" cannot be used/],
    [{ host: 's3cret' }, /"host" is not known/],
  ])('bad options are named and not quoted (%#)', (options, message) => {
    expect(() => connect(options)).toThrow(message)
    expect(() => connect(options)).not.toThrow(/s3cret/)
  })

  test.each([
    [
      'a token that no header can hold',
      () => ({ auth: { token: () => 's3cret\n' } }),
      /gave a token with a line break/,
    ],
    ['a failure of TLS', () => ({ url: fake.url.replace('http', 'https') }), /TLS with the Schema Registry/],
  ])('%s is no outage, so a send fails at once', async (_, options, message) => {
    await expect(connect(options()).avro().serialize('a', context)).rejects.toMatchObject({
      message: expect.stringMatching(message),
      retriable: false,
    })
  })
})

test("refuses a serde's unknown and contradictory options", () => {
  expect(() => connect().avro({ messageName: 'x' })).toThrow(/"messageName" is not known/)
  expect(() => connect().protobuf({ references: [] })).toThrow(/"references" needs option "schema"/)
})
