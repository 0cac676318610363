import { readFileSync } from 'node:fs'
import { crc32, gzipSync } from 'node:zlib'
import { expect, it } from 'vitest'
import { KafkaError } from '../errors/kafka-error.ts'
import { seededRandom } from '../runtime/random.ts'
import { FUZZ_FACTOR, mutate } from '../testing/fuzzing.ts'
import { encodeBatch } from './batch-builder.ts'
import { readFetchedBatch } from './message-set.ts'
import { nextOffsetAfter, verifyChecksum } from './record-batch.ts'
import { decodeRecords } from './record-decoder.ts'

const place = { topic: 'old', partition: 0 }
const CODECS = ['none', 'gzip', 'snappy', 'lz4']

/** What Kafka 2.4.1 served after e2e/compatibility/oldest-kafka/WriteOldFormats.java had written to it. */
const fixture = (name) => readFileSync(new URL(`fixtures/${name}.messages`, import.meta.url))

function batchesOf(data) {
  const batches = []
  for (let at = 0, batch = readFetchedBatch(data); batch !== null; batch = readFetchedBatch(data, at)) {
    verifyChecksum(batch)
    batches.push(batch)
    at += batch.bytes.length
  }
  return batches
}

const recordsOf = (data) => batchesOf(data).flatMap((batch) => decodeRecords(batch, place))
const offsetsOf = (data) => recordsOf(data).map(({ offset }) => Number(offset))

/** A message without a key, and with the time 0 in v1. */
function message(format, offset, value, attributes = 0) {
  const bytes = Buffer.concat([Buffer.alloc(format === 0 ? 26 : 34), Buffer.from(value)])
  bytes.writeBigInt64BE(BigInt(offset))
  bytes.writeInt32BE(bytes.length - 12, 8)
  bytes.set([format, attributes], 16)
  bytes.writeInt32BE(-1, bytes.length - value.length - 8)
  bytes.writeInt32BE(value.length, bytes.length - value.length - 4)
  bytes.writeUInt32BE(crc32(bytes.subarray(16)), 12)
  return bytes
}

const plain = (format, offsets) => Buffer.concat(offsets.map((offset) => message(format, offset, 'x')))
const wrapper = (format, offset, contents) => message(format, offset, gzipSync(contents), 1)

it.each([
  ['v0', () => -1],
  ['v1', (n) => 1000 + n],
  ['v1-log-append-time', () => expect.toSatisfy((timeMs) => timeMs > 1e12)],
])('reads a %s log that Kafka wrote with every codec', (name, timeOf) => {
  expect(batchesOf(fixture(name)).map((batch) => [batch.compression, nextOffsetAfter(batch)])).toEqual(
    CODECS.map((codec, index) => [codec, BigInt(3 * index + 3)]),
  )
  expect(recordsOf(fixture(name))).toEqual(
    Array.from({ length: 12 }, (_, n) => ({
      ...place,
      offset: BigInt(n),
      timestampMs: timeOf(n),
      key: n % 3 === 0 ? null : Buffer.from(`key ${n}`),
      value: n % 3 === 2 ? null : Buffer.from(`${CODECS[Math.floor(n / 3)]} ${n}`),
      headers: [],
    })),
  )
})

it.each(['v0', 'v1'])('ignores the partial message that ends a fetch in %s', (name) => {
  const data = fixture(name)
  const counts = Array.from(data.keys(), (length) => recordsOf(data.subarray(0, length)).length)
  expect([...new Set(counts)]).toEqual([0, 1, 2, 3, 6, 9])
})

it('keeps the gaps that compaction left, in a log of all three formats', () => {
  const data = Buffer.concat([
    plain(0, [3, 4, 7]),
    wrapper(0, 15, plain(0, [10, 15])),
    wrapper(1, 29, plain(1, [2, 3, 9])),
    plain(1, [30]),
    encodeBatch([{ value: 'x', timestampMs: 0 }], { baseOffset: 31n }).bytes,
    plain(1, [32]),
  ])
  expect(offsetsOf(data)).toEqual([3, 4, 7, 10, 15, 22, 23, 29, 30, 31, 32])
  expect(batchesOf(data).map((batch) => Number(batch.baseOffset))).toEqual([3, 7, 10, 22, 30, 31, 32])
})

it('gives the messages before a corrupt one, and then refuses that one', () => {
  const data = plain(1, [0, 1, 2])
  data[data.length - 1] ^= 1
  const good = readFetchedBatch(data)
  expect(good.recordCount).toBe(2)
  expect(() => readFetchedBatch(data, good.bytes.length)).toThrow('checksum')
})

it.each([
  ['is empty', wrapper(1, 5, Buffer.alloc(0))],
  ['holds another', wrapper(1, 5, wrapper(1, 0, plain(1, [0])))],
  ['out of order', wrapper(1, 5, plain(1, [1, 1]))],
  ['out of range', wrapper(1, 1, plain(1, [0, 1, 2]))],
  ['whole messages', wrapper(1, 5, plain(1, [0, 1]).subarray(0, -1))],
  ['Cannot decompress gzip', message(1, 5, 'not gzip', 1)],
])('refuses a wrapper with the words "%s"', (problem, data) => {
  expect(() => readFetchedBatch(data)).toThrow(problem)
})

it('reads damaged messages or refuses them as corrupt', () => {
  const random = seededRandom(1)
  const data = Buffer.concat([fixture('v0'), fixture('v1')])
  const outcomes = new Set()
  for (let run = 0; run < 500 * FUZZ_FACTOR; run++) {
    try {
      recordsOf(mutate(data, random))
    } catch (error) {
      outcomes.add(error instanceof KafkaError ? error.code : error)
    }
  }
  expect(outcomes).toEqual(new Set(['CORRUPT_MESSAGE']))
})
