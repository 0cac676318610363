// `tidemark ui` and `tidemark broker --ui`, without a browser. They serve the page that `pnpm build` made.
import { request } from 'node:http'
import { connectMockCluster } from '@tidemark/mock-broker'
import { expect, test } from 'vitest'
import {
  launch,
  scratch,
  spawnTidemark,
  tidemark,
  withMock,
} from '../../../packages/cli/src/testing/commands.ts'
import { expectSoon } from './testing/scene.ts'

const JUMP = JSON.stringify({ action: 'jump-clock', durationMs: 86_400_000 })

const started = async (running) => JSON.parse((await running.waitFor(/^.*\n/))[0])
const viewOf = async (url, headers) => (await fetch(new URL('api/view', url), { headers })).json()
const logEnds = async (url) => (await viewOf(url)).subject?.partitions.map(({ logEnd }) => logEnd)

/** `fetch` does not let a caller choose the Host header. */
function post(url, body, headers = {}) {
  const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } }
  return new Promise((resolve, reject) => {
    request(new URL('api/action', url), options, async (reply) => {
      resolve({ status: reply.statusCode, ...JSON.parse(Buffer.concat(await reply.toArray())) })
    })
      .on('error', reject)
      .end(body)
  })
}

test('broker --ui serves the page on loopback under a strict policy, and stops on SIGINT', async () => {
  const running = spawnTidemark('broker --port 0 --topic orders:2 --ui --json')
  const { uiUrl } = await started(running)
  expect(uiUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/)
  const page = await fetch(uiUrl)
  expect(await page.text()).toContain('<title>Tidemark inspector</title>')
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'/)
  expect(page.headers.get('content-security-policy')).not.toMatch(/unsafe|\*|http/)
  expect((await fetch(`${uiUrl}package.json`)).status).toBe(404)
  await expectSoon(() => logEnds(uiUrl)).toEqual(['0', '0'])
  running.interrupt()
  expect(await running.done).toMatchObject({ status: 0, stderr: '' })
})

test('actions refuse other origins, other hosts and bad input, and then change nothing', async () => {
  const { uiUrl } = await started(launch('broker --port 0 --topic orders --ui --json'))
  const daysAhead = async () =>
    Math.abs(Math.round(((await viewOf(uiUrl)).mock.nowMs - Date.now()) / 86_400_000))
  const refused = [
    [403, JUMP, { origin: 'http://other.example' }],
    [403, JUMP, { origin: 'http://127.0.0.1:1' }],
    [403, JUMP, { 'sec-fetch-site': 'cross-site' }],
    [403, JUMP, { host: 'other.example', origin: 'http://other.example' }],
    [415, JUMP, { 'content-type': 'text/plain' }],
    [400, '{'],
    [400, '{"action":"jump-clock","durationMs":-1}'],
    [400, '{"action":"compact","topic":"orders"}'],
    [400, '{"action":"expire-member","groupId":"g","memberId":"m"}'],
  ]
  for (const [status, body, headers] of refused) {
    expect({ body, headers, ...(await post(uiUrl, body, headers)) }).toMatchObject({
      status,
      error: { message: expect.any(String) },
    })
  }
  expect(await daysAhead()).toBe(0)
  expect(await post(uiUrl, JUMP, { origin: new URL(uiUrl).origin })).toMatchObject({ status: 200 })
  expect(await daysAhead()).toBe(1)
})

test.each([
  { users: { ann: 'secret' } },
  { users: { ann: 'secret' }, mechanisms: ['SCRAM-SHA-512'] },
  { tokens: ['secret'] },
  { tokens: 'unsecured-jwt' },
])(
  'broker --ui reads a mock behind SASL and a port mapping, also after a node restarts: %j',
  async (sasl) => {
    const config = scratch('broker.json', JSON.stringify({ sasl }))
    const flags =
      '--port 0 --nodes 3 --topic orders:3 --advertised-port 1 --control-port 0 --ui-port 0 --json'
    const { uiUrl, controlUrl } = await started(launch(`broker --config ${config} ${flags}`))
    const mock = await connectMockCluster(controlUrl)
    await mock.node(2).stop()
    await mock.node(2).start()
    await mock.moveLeader('orders', 1, 2)
    await mock.append('orders', [{ partition: 1, value: 'v' }])
    await expectSoon(() => logEnds(uiUrl)).toEqual(['0', '1', '0'])
  },
)

test('ui is read-only, and takes a token from the environment', async () => {
  const { cluster, env } = await withMock({ topics: { orders: 1 } })
  const running = launch('ui --interval 50ms', { env: { ...env, TIDEMARK_UI_TOKEN: 'secret' } })
  const [url] = await running.waitFor(/http:\S+/)
  const headers = { authorization: 'Bearer secret' }
  expect(url).not.toContain('secret')
  expect(await viewOf(url)).toMatchObject({ error: { code: 'ACCESS_DENIED' } })
  await expectSoon(() => viewOf(url, headers)).toMatchObject({
    mock: null,
    cluster: { brokers: cluster.brokers },
  })
  expect(await post(url, JUMP, headers)).toMatchObject({
    status: 403,
    error: { message: 'This inspector is read-only' },
  })
  running.interrupt()
  expect(await running.done).toMatchObject({ status: 0, stderr: '' })
})

test('ui names a taken port or an unreachable cluster, and exits', async () => {
  const { cluster, cli } = await withMock()
  const [address] = cluster.brokers
  const taken = await cli(`ui --port ${address.split(':')[1]}`)
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining('the port is in use') })
  await cluster.node(1).stop()
  const lost = await tidemark(`ui --brokers ${address}`)
  expect(lost).toMatchObject({ status: 3, stdout: '', stderr: expect.stringContaining(address) })
})
