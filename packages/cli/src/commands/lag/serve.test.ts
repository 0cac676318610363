import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { launch, numbered, withMock } from '../../testing/commands.ts'

const soon = (read) => expect.poll(read, { timeout: 30_000 })

async function exporter(groups, more = {}) {
  const { cluster, env, cli } = await withMock({ topics: { orders: 2 } })
  await cluster.append('orders', [...numbered(5), ...numbered(1, 1)])
  const words = [
    'lag',
    '--serve',
    '0',
    '--interval',
    '100ms',
    '--json',
    ...groups.flatMap((id) => ['-g', id]),
  ]
  const running = launch(words, { env: { ...env, ...more } })
  const { metricsUrl } = JSON.parse((await running.waitFor(/.*\n/))[0])
  const commit = (groupId) =>
    cli(['offsets', 'reset', '-g', groupId, '-t', 'orders:0', '--to-offset', '2', '--execute'])
  return { cluster, running, metricsUrl, commit, scrape: async () => (await fetch(metricsUrl)).text() }
}

test('names stay text, an unknown lag is counted and not made up, and the manual lists every metric', async () => {
  const { commit, scrape, running } = await exporter([])
  expect(await commit('a"b\\c\n} 1')).toMatchObject({ status: 0 })
  const group = 'group="a\\"b\\\\c\\n} 1"'
  await soon(scrape).toContain(`\ntidemark_group_lag_records{${group},topic="orders",partition="0"} 3\n`)
  const text = await scrape()
  expect(text).toContain(`\ntidemark_group_unknown_partitions{${group}} 1\n`)
  expect(text).not.toContain('partition="1"')
  const manual = readFileSync(new URL('../../../../../docs/metrics.md', import.meta.url), 'utf8')
  for (const name of text.match(/(?<=# TYPE )\w+/g)) expect(manual).toContain(`\`${name}\``)
  running.interrupt()
  expect(await running.done).toMatchObject({ status: 0, stderr: '' })
})

test('a group that cannot be read loses its figures, hides no other, and is reported once', async () => {
  const { cluster, commit, scrape, running } = await exporter(['early', 'late'])
  await commit('early')
  await soon(scrape).toMatch(/^tidemark_exporter_up 0$.*lag_records\{group="early"/ms)
  await commit('late')
  await soon(scrape).toMatch(/^tidemark_exporter_up 1$.*lag_records\{group="late"/ms)
  const fault = cluster.fault(
    { api: 'OffsetFetch', groupId: 'early' },
    { error: 'GROUP_AUTHORIZATION_FAILED' },
  )
  await soon(() => fault.hits).toBeGreaterThan(2)
  expect(await scrape()).toMatch(/^tidemark_exporter_up 0$.*group="late"/ms)
  expect(await scrape()).not.toContain('early')
  running.interrupt()
  expect((await running.done).stderr.match(/no right to the group/g)).toHaveLength(1)
})

test('a token is asked of every scrape, and is needed off loopback', async () => {
  const { metricsUrl } = await exporter([], { TIDEMARK_METRICS_TOKEN: 'secret' })
  expect((await fetch(metricsUrl)).status).toBe(401)
  await soon(
    async () => (await fetch(metricsUrl, { headers: { authorization: 'Bearer secret' } })).status,
  ).toBe(200)

  const { cli } = await withMock()
  expect(await cli('lag --serve 0 --host 0.0.0.0')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('TIDEMARK_METRICS_TOKEN'),
  })
  expect(await cli('lag --host localhost')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs --serve'),
  })
})
