import { execFile } from 'node:child_process'
import { inspect, promisify } from 'node:util'
import { schemaRegistry } from '@tidemark/client'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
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
  expect(fake.requests).toEqual(['GET /schemas/ids/1', 'GET /subjects/orders-value/versions/latest'])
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

describe('failures', () => {
  test('an unknown id and an incompatible schema are not retriable', async () => {
    await expect(read({}, 9)).rejects.toMatchObject({ code: 'SCHEMA_REGISTRY_FAILED', retriable: false })
    fake.intercept = () => [409, { error_code: 409, message: 'Schema being registered is incompatible' }]
    await expect(connect().avro({ schema: 'int' }).serialize(1, context)).rejects.toThrow(
      /register .* 409: .*incompatible/,
    )
    expect(fake.requests).toHaveLength(2)
  })

  test.each([[[503, 'down']], [[429, {}]], ['hang']])(
    '%j is retriable, and is not remembered',
    async (answer) => {
      const serde = connect({ timeoutMs: 200 }).avro()
      fake.intercept = () => answer
      await expect(serde.deserialize(written(1), context)).rejects.toMatchObject({ retriable: true })
      fake.intercept = () => undefined
      expect(await vi.waitFor(() => serde.deserialize(written(1), context), 30_000)).toBe('a')
    },
  )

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
    [{ host: 's3cret' }, /"host" is not known/],
  ])('bad options are named and not quoted (%#)', (options, message) => {
    expect(() => connect(options)).toThrow(message)
    expect(() => connect(options)).not.toThrow(/s3cret/)
  })
})

test("refuses a serde's unknown and contradictory options", () => {
  expect(() => connect().avro({ messageName: 'x' })).toThrow(/"messageName" is not known/)
  expect(() => connect().protobuf({ references: [] })).toThrow(/"references" needs option "schema"/)
})
