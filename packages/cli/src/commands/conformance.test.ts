import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { scratch, tidemark, withMock } from '../testing/commands.ts'

test('runs the chosen cases on the mock, in each format', async () => {
  const args = 'conformance --mock --only commit-01,FETCH-01'
  const { status, stdout } = await tidemark(`${args} --json`)
  expect(status).toBe(0)
  expect(JSON.parse(stdout).results).toMatchObject([
    { id: 'COMMIT-01', status: 'passed' },
    { id: 'FETCH-01', status: 'passed' },
  ])
  expect((await tidemark(`${args} --format markdown`)).stdout).toContain('| COMMIT-01')
  const file = scratch('report.xml')
  expect((await tidemark([...args.split(' '), '-o', file])).stdout).toContain('2 passed')
  expect(readFileSync(file, 'utf8')).toContain('<testsuite')
})

test('fails on a broken broker, and the comparison shows where', async () => {
  const { cluster } = await withMock()
  const [good, bad] = [scratch('good.json'), scratch('bad.json')]
  const run = (file) => tidemark(['conformance', '-b', cluster.brokers[0], '--only', 'COMMIT-01', '-o', file])
  expect((await run(good)).status).toBe(0)
  cluster.fault({ api: 'OffsetCommit' }, { error: 'INVALID_REQUEST' })
  expect(await run(bad)).toMatchObject({ status: 1, stderr: expect.stringContaining('1 case failed') })
  expect((await tidemark(['conformance', 'compare', good, good, '--json'])).stdout).toContain(
    '"same":["COMMIT-01"]',
  )
  expect(await tidemark(['conformance', 'compare', good, bad])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('1 different'),
  })
  expect((await tidemark(['conformance', 'compare', good, scratch('x.json', '{}')])).status).toBe(2)
})

test('takes no target from the environment, and checks its flags before it starts', async () => {
  const { cli, cluster } = await withMock()
  expect((await cli('conformance')).status).toBe(2)
  expect((await cli('conformance --mock --only NOPE')).status).toBe(2)
  expect(
    (await cli(['conformance', '-b', cluster.brokers[0], '-o', scratch('absent/report.json')])).status,
  ).toBe(2)
  expect(cluster.requests()).toEqual([])
})

test.each(['--only FETCH --except FETCH', '--client nosuch'])('%s is a mistake of usage', async (flags) => {
  expect((await tidemark(`conformance --mock ${flags}`)).status).toBe(2)
})

test('a target that cannot be reached is told apart from one that fails a case', async () => {
  const { cluster } = await withMock()
  const [address] = cluster.brokers
  await cluster.close()
  expect((await tidemark(['conformance', '-b', address, '--only', 'COMMIT-01'])).status).toBe(3)
})
