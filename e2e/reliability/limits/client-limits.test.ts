// Each limit of docs/limits.md that a broker can reach, against one client under a heap cap and a time limit.
import { fileURLToPath } from 'node:url'
import { startMockCluster } from '@tidemark/mock-broker'
import { apis, decodeRequestHeader, encodeResponse, silentLogger, systemRuntime } from '@tidemark/shared'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { batchOfHeaders, expandingBatch } from './bombs.ts'
import { CappedProcess } from './capped-process.ts'

const PROGRAM = fileURLToPath(new URL('./client-process.ts', import.meta.url))
let client: CappedProcess

beforeAll(() => {
  client = new CappedProcess(['--import=tsx', PROGRAM], 240_000)
})
afterAll(() => client.kill())

/** Runs a task against a mock that leaves the requests of one API to `misbehave`. */
async function outcomeOf(task, api, misbehave) {
  const { transport } = systemRuntime
  const listen = (address, options, accept) =>
    transport.listen(address, options, (channel) => {
      const events = accept(channel)
      return {
        onDrain: () => events.onDrain(),
        onClose: (error) => events.onClose(error),
        onFrame(frame) {
          const header = decodeRequestHeader(frame)
          if (header.apiKey === api.key) misbehave(channel, header, cluster.topic('t').id)
          else events.onFrame(frame)
        },
      }
    })
  const runtime = { ...systemRuntime, transport: { ...transport, listen } }
  await using cluster = await startMockCluster({ runtime, logger: silentLogger, topics: { t: 1 } })
  client.tell(`${task} ${cluster.brokers[0]}`)
  const { code, message, peakRssMib } = await client.next()
  expect(peakRssMib).toBeLessThan(750)
  return `${code}: ${message?.replaceAll(cluster.brokers[0], 'BROKER')}`
}

const fetchAnswered = (partition) =>
  outcomeOf('consume', apis.Fetch, (channel, header, topicId) => {
    const responses = [{ topicId, partitions: [{ highWatermark: 1n, lastStableOffset: 1n, ...partition }] }]
    channel.write(encodeResponse(apis.Fetch, header, { responses }))
  })

test('a response of 2 GiB is refused by its size alone', async () => {
  const outcome = await outcomeOf('consume', apis.Fetch, (channel) =>
    channel.write([Buffer.from('7fffffff', 'hex')]),
  )
  expect(outcome).toMatch(/^LIMIT_EXCEEDED: .*t-0 at offset 0.*BROKER.*268435456.*"maxResponseBytes"/)
})

test('a response with too many array items is refused', async () => {
  const abortedTransactions = Array(1_000_001).fill({ producerId: 1n, firstOffset: 0n })
  expect(await fetchAnswered({ abortedTransactions })).toMatch(
    /^MALFORMED_MESSAGE: .*t-0 at offset 0.*BROKER.*limit of 1000000 array items/,
  )
})

test('a batch that expands to 900 MiB is refused', async () => {
  expect(await fetchAnswered({ records: expandingBatch() })).toMatch(
    /^CORRUPT_MESSAGE: .*t-0 at offset 0 from BROKER.*expands past the limit of 268435456 bytes/,
  )
})

test('a record with five million headers is refused', async () => {
  expect(await fetchAnswered({ records: batchOfHeaders() })).toMatch(
    /^CORRUPT_MESSAGE: .*t-0 at offset 0 from BROKER.*headers, and the limit is 100000/,
  )
})

test('a caller that never awaits is refused while the broker has stopped reading', async () => {
  const outcome = await outcomeOf('flood', apis.Produce, (channel) => channel.pause())
  expect(outcome).toMatch(/^LIMIT_EXCEEDED: .*"maxWaitingBytes"/)
})
