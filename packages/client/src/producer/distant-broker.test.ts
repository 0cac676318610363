import { MemoryNetwork, virtualRuntime } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { range } from '../../../shared/src/testing/numbers.ts'
import { virtualMock } from '../testing/virtual-mock.ts'

/** Sends 2 MB to one partition, and gives how many batches that took. */
async function batchesOver(roundTripMs: number, options = {}, config = {}) {
  const base = virtualRuntime()
  const runtime = { ...base, transport: new MemoryNetwork(base.clock, () => roundTripMs / 2) }
  const { newClient } = await virtualMock({ runtime, topics: { t: { partitions: 1, config } } })
  const producer = newClient().producer(options)
  const record = { topic: 't', value: Buffer.alloc(10_000) }
  await base.clock.run(producer.send(record))
  const receipts = await base.clock.run(producer.sendMany(range(0, 200).map(() => record)))
  expect(receipts.map(({ offset }) => Number(offset))).toEqual(range(1, 201))
  return producer.metrics().batchesSent - 1
}

test.each([
  { name: 'stay at 256 KiB on a short link', roundTripMs: 1, batches: 8 },
  { name: 'grow to 1 MiB on a long one', roundTripMs: 60, batches: 2 },
  {
    name: 'keep the size that a program has set',
    roundTripMs: 60,
    options: { maxBatchBytes: 102_400 },
    batches: 20,
  },
  {
    name: "shrink to a topic's lower limit",
    roundTripMs: 60,
    config: { 'max.message.bytes': 600_000 },
    batches: 4,
  },
])('batches $name', async ({ roundTripMs, options, config, batches }) => {
  expect(await batchesOver(roundTripMs, options, config)).toBe(batches)
})
