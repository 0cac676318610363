import { once } from 'node:events'
import { request } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { silentLogger } from '../runtime/logger.ts'
import { jsonReply } from './http-message.ts'
import { serveHttp } from './http-server.ts'
import { guardRequest, isLoopbackHost } from './request-guard.ts'

const TOKEN = 'a-long-secret'
const echo = async ({ body }) => jsonReply({ bytes: BigInt((await body()).length) })

async function serve(options = {}, handler = echo) {
  const server = await serveHttp({ name: 'the test port', logger: silentLogger, ...options }, handler)
  onTestFinished(() => server.close())
  return server
}

async function call(url, headers = {}, chunks = undefined) {
  const sent = request(url, { method: chunks ? 'POST' : 'GET', headers, agent: false })
  for (const chunk of chunks ?? []) sent.write(chunk)
  const [reply] = await once(sent.end(), 'response')
  return { status: reply.statusCode, text: Buffer.concat(await reply.toArray()).toString() }
}

test('listens on loopback and serves its own origin and names', async () => {
  const { url } = await serve({ allowedHosts: ['Kafka'] })
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)
  const own = { origin: url, 'sec-fetch-site': 'same-origin' }
  for (const headers of [{}, own, { host: 'localhost:1' }, { host: '[::1]:1' }, { host: 'kafka:8080' }]) {
    expect(await call(url, headers)).toEqual({ status: 200, text: '{"bytes":"0"}\n' })
  }
})

test.each([
  { host: 'other.test' },
  { host: 'localhost.other.test' },
  { host: '127.0.0.1.other.test:80' },
  { host: 'other.test@localhost' },
  { origin: 'http://other.test' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
  { 'sec-fetch-site': 'cross-site' },
  { 'sec-fetch-site': 'same-site' },
])('refuses %o before the handler runs', async (headers) => {
  const { url } = await serve({}, () => expect.unreachable())
  expect(await call(url, headers)).toMatchObject({
    status: 403,
    text: expect.stringContaining('ACCESS_DENIED'),
  })
})

test('accepts the address that a request arrived at as its host', () => {
  const guard = { name: 'x', allowedHosts: [], publicPaths: [], isToken: null }
  const at = (localAddress) => () =>
    guardRequest(guard, { method: 'GET', path: '/', headers: { host: '192.0.2.7:80' }, localAddress })
  expect(at('::ffff:192.0.2.7')).not.toThrow()
  expect(at('192.0.2.8')).toThrow('Host header')
})

test('needs the token everywhere but on public paths', async () => {
  const { url } = await serve({ token: TOKEN, publicPaths: ['/'] })
  const status = async (path, authorization) =>
    (await call(url + path, authorization ? { authorization } : {})).status
  expect(await status('/')).toBe(200)
  expect((await call(`${url}/`, {}, ['x'])).status).toBe(401)
  expect(await status('/data', `Bearer ${TOKEN}`)).toBe(200)
  for (const wrong of [undefined, TOKEN, 'Bearer ', `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(0, -1)}`])
    expect(await status('/data', wrong)).toBe(401)
})

test('does not start off loopback without a token, or with an unusable one', async () => {
  await expect(serve({ host: '0.0.0.0' })).rejects.toThrow('not loopback, so the test port needs a token')
  await expect(serve({ token: '' })).rejects.toThrow('printable ASCII')
  const loopback = ['localhost', '127.9.9.9', '::1']
  expect([...loopback, '::', '127.0.0.1.test'].filter(isLoopbackHost)).toEqual(loopback)
})

test('refuses a body over the limit, whether or not its length is declared', async () => {
  const { url } = await serve({ maxBodyBytes: 10 })
  expect((await call(url, {}, ['12345', '67890'])).text).toContain('"10"')
  expect((await call(url, {}, ['12345', '678901'])).status).toBe(413)
  expect((await call(url, { 'content-length': 11 }, ['12345678901'])).text).toContain('limit of 10 bytes')
})

test('logs a failure of the handler and keeps its text from the peer', async () => {
  const logged = []
  const logger = { ...silentLogger, error: (_fields, message) => logged.push(message) }
  const { url } = await serve({ logger }, () => Promise.reject(new Error('inner detail')))
  const { status, text } = await call(url)
  expect([status, text.includes('inner detail')]).toEqual([500, false])
  expect(logged).toEqual(['A request to the test port failed: inner detail'])
})

test('stops pulling a stream from which the peer does not read, and ends it on close', async () => {
  let pulled = 0
  let finish: (value?: unknown) => void
  const finished = new Promise((resolve) => {
    finish = resolve
  })
  async function* body() {
    try {
      for (; pulled < 1000; pulled++) yield 'x'.repeat(1 << 20)
    } finally {
      finish()
    }
  }
  const server = await serve({}, () => ({ body: body() }))
  const [reply] = await once(request(server.url, { agent: false }).end(), 'response')
  await Promise.all([server.close(), finished])
  reply.destroy()
  expect(pulled).toBeLessThan(100)
})

test('names a port that is in use', async () => {
  const port = Number(new URL((await serve()).url).port)
  await expect(serve({ port })).rejects.toThrow(`the test port on 127.0.0.1:${port}: the port is in use`)
})
