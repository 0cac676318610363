import { runClientConformance } from '@tidemark/conformance'
import type { MockCluster } from '@tidemark/mock-broker'
import { afterAll, beforeAll, test } from 'vitest'
import { PROJECT, startQuietMock } from './testing/set-up.ts'

const ADAPTER = new URL('./testing/broken-clients.mjs', import.meta.url)

let cluster: MockCluster
beforeAll(async () => {
  cluster = await startQuietMock()
})
afterAll(() => cluster.close())

test.concurrent.for([
  ['commits-on-fetch', 'CLIENT-02', { reason: 'the records lost in a crash' }],
  ['one-too-low', 'F4', { reason: 'the offset after record 19', actual: '19' }],
  ['one-too-high', 'CLIENT-01', { reason: 'the offset after record 41', actual: '43' }],
  ['retries-async-commits', 'CLIENT-10', { expected: '20', actual: '10' }],
  ['commits-only-on-close', 'CLIENT-07', { reason: 'the offset that a new owner finds', actual: '[ -1 ]' }],
  ['commits-only-on-close', 'F6', { reason: 'the records handled across a rebalance' }],
  ['hides-commit-errors', 'CLIENT-12', { expected: '5', actual: '-1' }],
  ['delivers-aborted-records', 'CLIENT-15', { reason: 'the records under read_committed' }],
  ['spins-a-timer', 'F21', { reason: 'the timer callbacks a second' }],
])('a client that %s fails %s', { timeout: 300_000 }, async ([fault, id, failure], { expect }) => {
  const options = {
    brokers: cluster.brokers,
    directory: PROJECT,
    execArgv: [`--conditions=${fault}`],
    only: [id],
  }
  const { results } = await runClientConformance(ADAPTER, options)
  expect(results).toMatchObject([{ id, status: 'failed', ...failure }])
})
