import { text } from 'node:stream/consumers'
import { createClient } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { virtualRuntime } from '@tidemark/shared'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { ClientCredentialsTokens } from '../../../packages/client/src/network/client-credentials.ts'
import { httpServer } from '../../support/http-server.ts'

afterEach(() => vi.unstubAllEnvs())

/** Issues t1, t2 and so on, unless `answer` gives a status, headers and a body. */
async function endpoint(answer = (_request) => undefined) {
  const seen = []
  const { url } = await httpServer(async (request, response) => {
    const pair = Buffer.from(request.headers.authorization?.slice(6) ?? '', 'base64').toString()
    const count = seen.push({ path: request.url, pair, form: await text(request) })
    const token = JSON.stringify({ access_token: `t${count}`, expires_in: 1000 })
    const [status, headers, body] = answer(request) ?? [200, {}, token]
    response.writeHead(status, headers).end(body)
  })
  return { url, seen }
}

function source(url, options = {}) {
  const runtime = virtualRuntime()
  const tokens = new ClientCredentialsTokens({
    tokenEndpoint: `${url}/token`,
    clientId: 'app',
    clientSecret: 'a+/= é',
    ...options,
  })
  return { clock: runtime.clock, get: () => tokens.get({ runtime, signal: new AbortController().signal }) }
}

async function connect(isValid, sasl) {
  const cluster = await startMockCluster({ sasl: { tokens: isValid } })
  const client = createClient({ brokers: cluster.brokers, sasl: { mechanism: 'OAUTHBEARER', ...sasl } })
  onTestFinished(() => client.close().then(() => cluster.close()))
  return { cluster, list: () => client.admin.listTopics() }
}

test('a token that stops working is replaced, and the call succeeds', async () => {
  const { url, seen } = await endpoint()
  let valid = 't1'
  const { cluster, list } = await connect((token) => token === valid, {
    tokenEndpoint: url,
    clientId: 'a',
    clientSecret: 'b',
  })
  await list()
  valid = 't2'
  cluster.node(1).disconnect()
  expect(await list()).toEqual([])
  expect(seen).toHaveLength(2)
})

test('a token function is asked again when its token stops working', async () => {
  const tokens = ['old', 'old', 'new']
  let valid = 'old'
  const { cluster, list } = await connect((token) => token === valid, {
    token: () => tokens.shift() ?? 'new',
  })
  await list()
  valid = 'new'
  cluster.node(1).disconnect()
  expect(await list()).toEqual([])
})

test('a token that never worked fails the call, and is not kept', async () => {
  const { url } = await endpoint()
  const { list } = await connect((token) => token !== 't1', {
    tokenEndpoint: url,
    clientId: 'a',
    clientSecret: 'b',
  })
  await expect(list()).rejects.toMatchObject({ code: 'SASL_AUTHENTICATION_FAILED', retriable: false })
  expect(await vi.waitFor(list, 10_000)).toEqual([])
})

test('the secret is sent as it is or URL-encoded, and a refusal names the other form', async () => {
  const { url, seen } = await endpoint(() => [401, {}, '{"error":"invalid_client"}'])
  await expect(source(url).get()).rejects.toThrow(/401 \(invalid_client\).*"urlEncodeCredentials" to true/)
  await expect(source(url, { urlEncodeCredentials: true }).get()).rejects.toThrow(/to false$/)
  expect(seen.map(({ pair }) => pair)).toEqual(['app:a+/= é', 'app:a%2B%2F%3D+%C3%A9'])
})

test('the old token serves through an outage until it expires, and Retry-After is kept', async () => {
  let outage = null
  const { url, seen } = await endpoint(() => outage)
  const { clock, get } = source(url)
  await get()
  outage = [503, { 'retry-after': '200' }]
  await clock.advance(900_000)
  expect(await get()).toBe('t1')
  outage = null
  await clock.advance(100_000)
  await expect(get()).rejects.toMatchObject({ retriable: true })
  expect(seen).toHaveLength(2)
  await clock.advance(100_000)
  expect(await get()).toBe('t3')
})

test("a gateway's page is a passing failure", async () => {
  const { url } = await endpoint(() => [200, {}, '<html>'])
  await expect(source(url).get()).rejects.toMatchObject({ retriable: true })
})

test('a redirect is followed within the origin, and never takes the secret out of it', async () => {
  const other = await endpoint()
  let location = '/moved'
  const { url, seen } = await endpoint(({ url }) => (url === '/token' ? [307, { location }] : undefined))
  expect(await source(url).get()).toBe('t2')
  expect(seen[1]).toEqual({ ...seen[0], path: '/moved' })
  location = other.url
  await expect(source(url).get()).rejects.toThrow(`redirects to ${other.url}`)
  expect(other.seen).toEqual([])
})

test("the environment's proxy is used, except for the hosts in no_proxy", async () => {
  const [proxy, direct] = [await endpoint(), await endpoint()]
  vi.stubEnv('http_proxy', proxy.url)
  vi.stubEnv('no_proxy', '')
  await source(direct.url).get()
  vi.stubEnv('no_proxy', '127.0.0.1')
  await source(direct.url).get()
  expect([proxy, direct].map(({ seen }) => seen.map(({ path }) => path))).toEqual([
    [`${direct.url}/token`],
    ['/token'],
  ])
})
