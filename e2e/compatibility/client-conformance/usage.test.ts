import { execFile } from 'node:child_process'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { registerClientConformance, runClientConformance } from '@tidemark/conformance'
import type { MockCluster } from '@tidemark/mock-broker'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { PROJECT, startQuietMock } from './testing/set-up.ts'

let cluster: MockCluster
let folder: string
beforeAll(async () => {
  cluster = await startQuietMock()
  folder = await mkdtemp(join(tmpdir(), 'tidemark-adapters-'))
})
afterAll(async () => {
  await cluster.close()
  await rm(folder, { recursive: true })
})

const node = (args, cwd = PROJECT) => promisify(execFile)(process.execPath, args, { cwd })

describe('registered with Vitest', () => {
  registerClientConformance(test, 'kafkajs', () => ({ brokers: cluster.brokers, directory: PROJECT }), {
    only: ['F4'],
  })
})

test('a missing feature skips a case, or is named in a pass', async () => {
  const adapter = createRequire(import.meta.url)('./testing/minimal-adapter.cjs')
  const report = await runClientConformance(adapter, {
    brokers: cluster.brokers,
    directory: PROJECT,
    only: ['CLIENT-01', 'CLIENT-13'],
  })
  expect(report).toMatchObject({ suite: 'client', target: 'minimal' })
  expect(report.results).toMatchObject([
    { status: 'passed', unchecked: ['a given position, for lack of an explicit commit'] },
    { status: 'skipped', reason: 'needs seek' },
  ])
})

test.for([
  ['module', "import { runClientConformance } from '@tidemark/conformance'"],
  ['commonjs', "const { runClientConformance } = require('@tidemark/conformance')"],
])('the built package runs a shipped adapter from a %s program', async ([type, load]) => {
  const run = `runClientConformance('tidemark', { brokers: '${cluster.brokers}', only: ['F9'] })`
  const { stdout } = await node([
    `--input-type=${type}`,
    '-e',
    `${load}\n${run}.then(({ results }) => console.log(results[0].status))`,
  ])
  expect(stdout).toBe('passed\n')
})

test('the command tests the client that was built with it, from any folder', async () => {
  const command = join(PROJECT, '../packages/cli/bin/tidemark.js')
  const { stdout } = await node(
    [command, 'conformance', '--mock', '--client', 'tidemark', '--only', 'f9', '--json'],
    folder,
  )
  expect(JSON.parse(stdout)).toMatchObject({ suite: 'client', results: [{ id: 'F9', status: 'passed' }] })
})

test('a client whose process dies fails its case, with the cause', async () => {
  const start = "async start() { setImmediate(() => { throw new Error('out of cheese') }) }"
  await writeFile(
    join(folder, 'dies.mjs'),
    `await null\nexport default { name: 'dies', features: [], consumer: () => ({ ${start} }) }`,
  )
  const { results } = await runClientConformance('dies.mjs', {
    brokers: cluster.brokers,
    directory: folder,
    only: ['F4'],
  })
  expect(results).toMatchObject([{ status: 'failed', actual: expect.stringContaining('out of cheese') }])
})

test('an abort ends the run and removes what it made', async () => {
  await using own = await startQuietMock()
  const stop = new AbortController()
  const running = runClientConformance('tidemark', {
    brokers: own.brokers,
    directory: PROJECT,
    only: ['F11'],
    signal: stop.signal,
  })
  await own.waitForRequests({ api: 'SyncGroup' }, { timeoutMs: 50_000 })
  stop.abort(new Error('enough'))
  await expect(running).rejects.toThrow('enough')
  expect(own.topics().filter((name) => !name.startsWith('__'))).toEqual([])
})

test('bad input is one error that names the cause', async () => {
  await writeFile(join(folder, 'empty.mjs'), 'export const adapter = {}')
  await writeFile(
    join(folder, 'odd.mjs'),
    "export default { name: 'odd', features: ['flight'], consumer() {} }",
  )
  const run = (adapter, more) =>
    runClientConformance(adapter, { brokers: cluster.brokers, directory: folder, ...more })
  await expect(run('sarama')).rejects.toThrow(/No adapter is named "sarama".*kafkajs/)
  await expect(run({ name: 'inline' })).rejects.toThrow('the adapter runs in a child process')
  await expect(run('empty.mjs')).rejects.toThrow('its default export must be an object')
  await expect(run('odd.mjs')).rejects.toThrow('the feature "flight"')
  await expect(run('confluent')).rejects.toThrow('@confluentinc/kafka-javascript is not installed')
  await expect(run('tidemark', { execPath: join(folder, 'node') })).rejects.toThrow('ENOENT')
  await expect(run('tidemark', { only: ['COMMIT'] })).rejects.toThrow('one of CLIENT, F')
  await expect(run('tidemark', { controls: {} })).rejects.toThrow('controls')
})
