import { readFileSync } from 'node:fs'
import { encodeBatch, seededRandom, silentLogger } from '@tidemark/shared'
import { Client } from 'undici'
import { expect, onTestFinished, test } from 'vitest'
import { FUZZ_FACTOR, mutate } from '../../../shared/src/testing/fuzzing.ts'
import { startMockCluster } from '../index.ts'
import { controlRoutes } from './control-server.ts'
import { faultRoutes, MAX_FAULTS } from './fault-routes.ts'

async function start(options = {}) {
  const cluster = await startMockCluster({
    topics: { orders: 1 },
    control: true,
    logger: silentLogger,
    ...options,
  })
  const client = new Client(cluster.controlUrl)
  onTestFinished(() => client.destroy().then(() => cluster.close()))
  async function call(route, given = undefined, headers = {}) {
    const [method, path] = route.split(' ')
    const body = typeof given === 'object' && !Buffer.isBuffer(given) ? JSON.stringify(given) : given
    const reply = await client.request({ method, path: `/v1${path}`, body, headers })
    const text = await reply.body.text()
    return { status: reply.statusCode, body: text === '' ? undefined : JSON.parse(text) }
  }
  return { cluster, call }
}

test('is off unless asked for, and closes with the cluster', async () => {
  await using plain = await startMockCluster()
  expect(plain.controlUrl).toBeNull()
  const { cluster, call } = await start()
  expect(cluster.controlUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)
  expect((await call('GET /cluster')).body).toMatchObject({ brokers: cluster.brokers })
  await cluster.close()
  await expect(fetch(cluster.controlUrl)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } })
})

test('writes offsets as strings, and bytes as text or base64', async () => {
  const { call } = await start()
  const records = [
    { key: 'é', value: { base64: '/wA=' }, headers: { a: 'b' }, timestampMs: 5 },
    { value: null },
  ]
  expect((await call('POST /topics/orders/records', { records })).body).toEqual(
    ['0', '1'].map((offset) => ({ topic: 'orders', partition: 0, offset })),
  )
  expect((await call('GET /topics/orders/records?limit=1')).body).toEqual([
    { topic: 'orders', partition: 0, offset: '0', ...records[0], headers: [{ key: 'a', value: 'b' }] },
  ])
  expect((await call('GET /topics/orders/records?fromOffset=1')).body).toMatchObject([
    { key: null, value: null },
  ])
})

test('keeps offsets past 2^53 exact', async () => {
  const { call } = await start()
  const { bytes } = encodeBatch([{ value: 'a', timestampMs: 1 }], { baseOffset: 2n ** 53n + 1n })
  expect((await call('POST /topics/orders/partitions/0/batches', bytes)).body).toEqual(['9007199254740993'])
  await call('POST /topics/orders/partitions/0/delete-records', { offset: '9007199254740993' })
  expect((await call('GET /topics/orders')).body.partitions[0].startOffset).toBe('9007199254740993')
})

test.each([
  ['GET /nothing', undefined, 404, 'no such route'],
  ['PUT /topics', undefined, 405, 'takes GET, POST, not PUT'],
  ['GET /topics/none', undefined, 404, '"none" does not exist'],
  ['GET /topics/%E0', undefined, 400, 'topic in the URL is not percent-encoded'],
  [
    'GET /topics/orders/records?partion=0',
    undefined,
    400,
    '"partion" is not known. This route takes: partition',
  ],
  ['GET /topics/orders/records?partition=', undefined, 400, '"partition" in the URL must be a whole number'],
  ['GET /requests?api=Fetch&api=Produce', undefined, 400, 'given twice'],
  ['POST /topics', '{"name":', 400, 'not JSON'],
  ['POST /topics', '[]', 400, 'must be a JSON object'],
  ['POST /topics', Buffer.from('{}', 'utf16le').fill(255, 0, 1), 400, 'JSON in UTF-8'],
  ['POST /topics', {}, 400, 'needs the field "name"'],
  ['POST /topics', '\uFEFF{"name":"orders"}', 409, 'already exists'],
  ['POST /topics', { name: 'a', partition: 1 }, 400, 'field "partition" is not known'],
  ['POST /topics/orders/records', { records: ['a'] }, 400, '"records.0" must be an object'],
  [
    'POST /topics/orders/records',
    { records: [{ value: 'a' }, { value: { id: 1 } }] },
    400,
    '"records.1.value" must be a string',
  ],
  ['POST /topics/orders/records', { records: [{ value: { base64: 'a b' } }] }, 400, 'valid base64'],
  ['POST /topics/orders/records', { records: [{ key: 'a' }] }, 400, 'records.0.value'],
  ['POST /topics/orders/partitions/0/delete-records', '{"offset":9007199254740993}', 400, 'decimal string'],
  ['POST /topics/orders/wait-for-records', { timeoutMs: 1 }, 409, 'found 0'],
  [
    'POST /faults',
    { match: { api: 'Produse' }, action: { delayMs: 1 } },
    400,
    'option "api" must be one or more of',
  ],
  ['POST /faults', { match: {} }, 400, 'give one of the options'],
  ['POST /holds', {}, 400, 'needs the field "match"'],
  ['DELETE /holds/1', undefined, 404, 'no hold 1'],
  ['POST /nodes/2/stop', undefined, 400, 'nodes 1 to 1'],
  ['POST /advance-time', { durationMs: '8d' }, 400, '"durationMs", a number'],
])('refuses %s %j and changes nothing', async (route, body, status, reason) => {
  const { cluster, call } = await start()
  expect(await call(route, body)).toMatchObject({
    status,
    body: { error: { message: expect.stringContaining(reason) } },
  })
  expect([cluster.topics(), cluster.records('orders')]).toEqual([['orders'], []])
})

test('applies the guard, with the advertised host allowed', async () => {
  const logged = []
  const log = (...entry) => logged.push(entry)
  const { cluster, call } = await start({
    control: { token: 'sesame', maxBodyBytes: 20 },
    advertisedHost: 'kafka',
    logger: { debug: log, info: log, warn: log, error: log },
  })
  const authorization = 'Bearer sesame'
  const status = async (headers, name = 'a') => (await call('POST /topics', { name }, headers)).status
  expect(await status({})).toBe(401)
  expect(await status({ authorization, origin: 'http://other.test' })).toBe(403)
  expect(await status({ authorization, host: 'other.test' })).toBe(403)
  expect(await status({ authorization }, 'a'.repeat(20))).toBe(413)
  expect(cluster.topics()).toEqual(['orders'])
  expect(await status({ authorization, host: 'kafka:9099' })).toBe(204)
  expect(JSON.stringify(logged)).not.toContain('sesame')
})

test.each([
  [{ host: '0.0.0.0' }, 'needs a token'],
  [{ token: 'two words' }, 'option "control.token" must be 1 to 1024 printable'],
  [{ allowedHosts: ['kafka:9099'] }, 'without a port'],
  [9099, 'such as { port: 9099 }'],
])('does not start with the control option %j', async (control, reason) => {
  await expect(startMockCluster({ control })).rejects.toThrow(reason)
})

test('refuses a reply with too many bytes of records, and serves it in parts', async () => {
  const { cluster, call } = await start()
  await cluster.append('orders', Array(70).fill({ value: Buffer.alloc(1_000_000, 'a') }))
  expect((await call('GET /topics/orders/records')).body.error).toMatchObject({ code: 'LIMIT_EXCEEDED' })
  expect((await call('GET /topics/orders/records?fromOffset=69')).body).toHaveLength(1)
})

test('bounds the faults in force, and reuses the room of removed ones', async () => {
  const routes = faultRoutes((await start()).cluster, {})
  const call = { json: () => ({ match: {}, action: { delayMs: 1 } }), number: () => 7 }
  for (let count = 0; count < MAX_FAULTS; count++) routes['POST /faults'](call)
  expect(() => routes['POST /faults'](call)).toThrow('Remove some first')
  routes['DELETE /faults/:id'](call)
  expect(routes['POST /faults'](call)).toEqual({ id: MAX_FAULTS + 1 })
})

const ROUTES = Object.keys(controlRoutes({}, {})).map((route) => route.split('?')[0])

test('answers odd values and mutated bodies on every route without a server error', async () => {
  const { call } = await start({ nodes: 2, config: { 'tidemark.max.partitions': 200 } })
  const random = seededRandom(1)
  const pick = (items) => items[Math.floor(random.next() * items.length)]
  const odd = [
    null,
    true,
    -1,
    0,
    1,
    1.5,
    1e300,
    '',
    '1',
    'orders',
    '__proto__',
    [],
    [null],
    [{}],
    {},
    { toString: 1 },
    [{ value: 'a', headers: [1] }],
  ]
  for (const route of ROUTES.filter((name) => name.startsWith('POST'))) {
    const path = route
      .replace(':topic', 'orders')
      .replace(':group', 'g')
      .replace(':partition', '0')
      .replace(/:\w+/, '1')
    const refusal = (await call(path, { '?': 1 })).body?.error.message ?? ''
    const fields = /takes: (.*)/.exec(refusal)?.[1].split(', ') ?? []
    const wait = fields.includes('timeoutMs') ? { timeoutMs: 0 } : {}
    for (let run = 0; run < 30 * FUZZ_FACTOR; run++) {
      const given = Object.fromEntries(
        fields.filter(() => random.next() < 0.7).map((field) => [field, pick(odd)]),
      )
      const text = Buffer.from(JSON.stringify({ ...given, ...wait }))
      const body = run % 5 === 0 && !('timeoutMs' in wait) ? mutate(text, random) : text
      expect((await call(path, body)).status, `${path} ${body}`).toBeLessThan(500)
    }
  }
})

test('has exactly the routes that its page lists', () => {
  const page = readFileSync(new URL('../../../../docs/mock-process.md', import.meta.url), 'utf8')
  const listed = [...page.matchAll(/`((?:GET|POST|DELETE) \/[^`]*)`/g)].map(([, route]) =>
    route.replace(/\{(\w+)\}/g, ':$1'),
  )
  expect([...new Set(listed)].sort()).toEqual(ROUTES.toSorted())
})
