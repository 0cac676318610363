import { KafkaError } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { Ledger } from './ledger.ts'
import { PartitionQueue } from './partition-queue.ts'
import { PendingBatch } from './pending-batch.ts'
import { SendGroup } from './receiver.ts'
import { SpareBuffers } from './spare-buffers.ts'

const BYTES = 64 * 1024

test('a buffer is given out once, and is the smallest that is large enough', () => {
  const spares = new SpareBuffers()
  const [small, large] = [Buffer.alloc(BYTES - 1), Buffer.alloc(BYTES)]
  spares.give(large)
  spares.give(small)
  spares.give(Buffer.alloc(2 * BYTES))
  expect(spares.take(BYTES) === large).toBe(true)
  expect(spares.take(BYTES)).toHaveLength(2 * BYTES)
  expect(spares.take(BYTES)).toHaveLength(BYTES * 1.125)
})

test('at most 16 MiB are kept', () => {
  const spares = new SpareBuffers()
  for (let count = 0; count < 20; count++) spares.give(Buffer.allocUnsafe(2 ** 20))
  expect(
    Array.from({ length: 20 }, () => spares.take(BYTES)).filter(({ length }) => length === 2 ** 20),
  ).toHaveLength(16)
})

test('a batch that grows takes a spare, and leaves the buffer that it has outgrown', () => {
  const spares = new SpareBuffers()
  const [small, large] = [Buffer.alloc(2 * BYTES), Buffer.alloc(16 * BYTES)]
  for (const buffer of [small, large]) spares.give(buffer)
  const batch = new PendingBatch({ at: 0, round: 0 }, BYTES, spares)
  batch.append({ topic: 't', value: Buffer.alloc(3 * BYTES) }, 0, 16 * BYTES, new SendGroup(1), 0)
  batch.seal('none', undefined)
  expect([batch.buffer === large, spares.take(BYTES) === small]).toEqual([true, true])
})

test.each([
  { name: 'an acknowledged batch is reused', retried: false, offset: 0n, reused: true },
  { name: 'a batch that was sent twice is not reused', retried: true, offset: 0n, reused: false },
  { name: 'a batch sent with acks 0 is not reused', retried: false, offset: null, reused: false },
])('the memory of $name', ({ retried, offset, reused }) => {
  const ledger = new Ledger()
  const queue = new PartitionQueue({ topic: 't', partition: 0 }, 'none', ledger)
  const batch = new PendingBatch({ at: 0, round: 0 }, BYTES)
  batch.append({ topic: 't', value: 'x' }, 0, BYTES, new SendGroup(1), 0)
  queue.batches.push(batch)
  queue.start(batch, 'leader', 'none', undefined)
  if (retried) {
    queue.attemptFailed(batch, new KafkaError('NETWORK_EXCEPTION', 'lost'), 0)
    queue.start(batch, 'leader', 'none', undefined)
  }
  queue.acknowledge(batch, offset, 0)
  expect(ledger.spareBuffers.take(BYTES) === batch.buffer).toBe(reused)
})
