import { encodeBatch, encodeMarker, readBatches } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { PartitionLog } from './partition-log.ts'
import { firstAtOrAfter } from './time-search.ts'

const policy = { 'segment.bytes': 150, 'segment.ms': 1e9, 'max.compaction.lag.ms': 1e9, compacts: false }
const batch = (fields = {}) => encodeBatch([{ value: 'v', timestampMs: 1 }], fields)
const transactional = (producerId: bigint) =>
  batch({ producerId, producerEpoch: 0, baseSequence: 0, transactional: true })

/** An aborted transaction at 0-1, a plain record at 2 and an open transaction at 3, over several segments. */
function filledLog(usage = { bytes: 0 }) {
  const log = new PartitionLog(usage, 0)
  const abort = encodeMarker({
    outcome: 'abort',
    producerId: 1n,
    producerEpoch: 0,
    coordinatorEpoch: 0,
    timestampMs: 1,
  })
  for (const next of [transactional(1n), abort, batch()]) log.append(next, policy, 0)
  log.beginEpoch()
  log.append(transactional(2n), policy, 0)
  return log
}

test('a log restored from its data is the same log', () => {
  const [usage, restoredUsage] = [{ bytes: 0 }, { bytes: 0 }]
  const log = filledLog(usage)
  const restored = new PartitionLog(restoredUsage, 5)
  restored.restore(log.toData())
  expect(log.segments.length).toBeGreaterThan(1)
  expect(restored.toData()).toEqual(log.toData())
  expect(restoredUsage).toEqual(usage)
  expect([restored.lastStableOffset, restored.epochs.current]).toEqual([3n, 1])
  expect(restored.producers.duplicateOf(transactional(2n))?.baseOffset).toBe(3n)
  expect(restored.producers.abortedBetween(0n, 4n)).toMatchObject([{ producerId: 1n, firstOffset: 0n }])
})

test('a read crosses segments and stops at its limit', () => {
  const log = filledLog()
  const read = (from: bigint, limit: bigint) => log.read(from, limit, 1000, true)
  expect(
    [read(0n, 4n), read(1n, 3n), read(3n, 3n)].map(({ chunks, nextOffset }) => [
      readBatches(Buffer.concat(chunks)).length,
      nextOffset,
    ]),
  ).toEqual([
    [4, 4n],
    [2, 3n],
    [0, 3n],
  ])
})

test('truncation forgets the lost batches, so a transaction whose marker is lost is open again', () => {
  const log = filledLog()
  log.beginEpoch(1n)
  expect([log.endOffset, log.lastStableOffset]).toEqual([1n, 0n])
  expect(log.producers.duplicateOf(transactional(2n))).toBeUndefined()
  expect(log.epochs.endOf(1, log.endOffset)).toEqual({ epoch: 0, endOffset: 1n })
})

test('the stable offset of a transaction whose beginning is deleted is that of the first batch left', () => {
  const log = new PartitionLog({ bytes: 0 }, 0)
  const pair = [0, 1].map(() => ({ value: 'v', timestampMs: 1 }))
  for (const baseSequence of [0, 2])
    log.append(
      encodeBatch(pair, { producerId: 1n, producerEpoch: 0, baseSequence, transactional: true }),
      policy,
      0,
    )
  const stableAfter = (offset: bigint) => {
    log.deleteBefore(offset)
    return log.lastStableOffset
  }
  expect([1n, 2n, 3n, 4n].map(stableAfter)).toEqual([0n, 2n, 2n, 4n])
})

test('a search by time fails at a deleted compressed record that is too large, as in Kafka', () => {
  const log = new PartitionLog({ bytes: 0 }, 0)
  const roomy = { ...policy, 'segment.bytes': 1e6 }
  log.append(encodeBatch([{ value: 'v'.repeat(2000), timestampMs: 1 }], { compression: 'gzip' }), roomy, 0)
  log.append(batch(), roomy, 0)
  log.deleteBefore(1n)
  expect(firstAtOrAfter(log, 0)?.offset).toBe(1n)
  expect(() => firstAtOrAfter(log, 0, 1500)).toThrow('max.decompressed.message.bytes')
})

test('deleting records gives back their memory, even within a segment', () => {
  const usage = { bytes: 0 }
  const log = filledLog(usage)
  const full = usage.bytes
  log.deleteBefore(1n)
  expect(usage.bytes).toBeLessThan(full)
  log.deleteBefore(log.endOffset)
  expect([usage.bytes, [...log.batches()]]).toEqual([0, []])
})
