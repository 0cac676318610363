import fc from 'fast-check'
import { expect, it } from 'vitest'
import { COMPRESSIONS } from '../compression/index.ts'
import { KafkaError } from '../errors/kafka-error.ts'
import { seededRandom } from '../runtime/random.ts'
import { FUZZ_FACTOR, mutate } from '../testing/fuzzing.ts'
import { BatchBuilder, encodeBatch } from './batch-builder.ts'
import { nextOffsetAfter, placeBatch, readBatch, readBatches, verifyChecksum } from './record-batch.ts'
import { decodeRecords, RecordDecoder } from './record-decoder.ts'
import { encodeMarker, markerOutcome } from './transaction-marker.ts'

const seeded = { seed: 20_300_101, numRuns: 150 * FUZZ_FACTOR }
const place = { topic: 'orders', partition: 3 }

const bytes = fc.oneof(
  fc.constant(null),
  fc.string({ unit: 'binary', maxLength: 40 }),
  fc.uint8Array({ size: 'medium' }),
)
const recordLists = fc.array(
  fc.record({
    key: bytes,
    value: bytes,
    headers: fc.array(fc.record({ key: fc.string({ unit: 'binary' }), value: bytes }), { maxLength: 3 }),
    timestampMs: fc.oneof(fc.integer({ min: 0, max: 200 }), fc.maxSafeNat()),
    gap: fc.oneof(fc.constant(0), fc.nat(100_000)),
  }),
  { minLength: 1, maxLength: 12 },
)
const stored = (input) => (input === null ? null : Buffer.from(input))
const numbered = (count) =>
  Array.from({ length: count }, (_, n) => ({ key: `k${n}`, value: `v${n}`, timestampMs: n }))

it.each(COMPRESSIONS.slice(1))(
  'compresses in place with %s, whether or not the records shrink',
  (compression) => {
    const [text, noise] = [Buffer.alloc(300_000, 'some text '), seededRandom(1).bytes(300_000)]
    for (const values of [[text], [noise], [noise, text], [text, noise]]) {
      const builder = new BatchBuilder()
      for (const value of values) builder.append(null, value, undefined, 0)
      const batch = builder.finish({ compression }, { inPlace: true })
      verifyChecksum(batch)
      expect(
        Buffer.concat(decodeRecords(batch, place).map(({ value }) => value)).equals(Buffer.concat(values)),
      ).toBe(true)
      if (!values.includes(noise)) expect(batch.bytes.buffer === builder.buffer.buffer).toBe(true)
    }
  },
)

it('reads back any records, with any codec, gaps and offsets above 2^53', () => {
  const bases = fc.bigInt({ min: 0n, max: 2n ** 62n })
  fc.assert(
    fc.property(recordLists, fc.constantFrom(...COMPRESSIONS), bases, (list, compression, baseOffset) => {
      let next = baseOffset
      const records = list.map(({ gap, ...record }) => {
        next += BigInt(gap + 1)
        return { ...record, offset: next - 1n }
      })
      const written = encodeBatch(records, { compression, baseOffset })
      const batch = readBatch(written.bytes)
      verifyChecksum(batch)
      expect(batch).toEqual(written)
      expect(nextOffsetAfter(batch)).toBe(next)
      expect(batch.maxTimestampMs).toBe(Math.max(...records.map((record) => record.timestampMs)))
      expect(decodeRecords(batch, place)).toEqual(
        records.map(({ key, value, headers, ...rest }) => ({
          ...place,
          ...rest,
          key: stored(key),
          value: stored(value),
          headers: headers.map((header) => ({ key: header.key, value: stored(header.value) })),
        })),
      )
    }),
    seeded,
  )
})

it('writes a string that is not ASCII wherever the buffer ends', () => {
  for (const text of ['é', '\ud800', `${'a'.repeat(30)}😀`, `😀${'a'.repeat(30)}`, `${'a'.repeat(63)}€`]) {
    for (let initialBytes = 60; initialBytes < 220; initialBytes++) {
      for (const [key, value] of [
        [text, 'v'],
        ['k', text],
      ]) {
        const builder = new BatchBuilder(initialBytes)
        builder.append(key, value, undefined, 0)
        expect(decodeRecords(builder.finish(), place)).toMatchObject([
          { key: stored(key), value: stored(value) },
        ])
      }
    }
  }
})

it('scans the same offsets, times and keys that it decodes', () => {
  fc.assert(
    fc.property(recordLists, (list) => {
      const seen = []
      new RecordDecoder(encodeBatch(list), place).scan((...facts) => seen.push(facts))
      expect(seen).toEqual(list.map(({ key, timestampMs }, index) => [index, timestampMs, key !== null]))
    }),
    seeded,
  )
})

it('ignores a last batch that is cut at any byte', () => {
  const { bytes } = encodeBatch(numbered(3))
  for (let length = 0; length < bytes.length; length++) {
    expect(readBatches(Buffer.concat([bytes, bytes.subarray(0, length)]))).toHaveLength(1)
  }
})

it('catches every flipped bit that the checksum covers', () => {
  const batch = encodeBatch(numbered(3))
  for (let bit = 17 * 8; bit < batch.bytes.length * 8; bit++) {
    const bytes = Buffer.from(batch.bytes)
    bytes[bit >> 3] ^= 1 << (bit & 7)
    expect(() => verifyChecksum({ ...batch, bytes })).toThrow('checksum')
  }
})

it.each(COMPRESSIONS)('decodes a damaged %s batch in full or refuses it, even unchecked', (compression) => {
  const random = seededRandom(7)
  const records = numbered(8).map((record) => ({ ...record, headers: [{ key: 'h', value: 'x' }] }))
  const { bytes } = encodeBatch(records, { compression })
  let refused = 0
  for (let run = 0; run < 1000 * FUZZ_FACTOR; run++) {
    try {
      for (const batch of readBatches(mutate(bytes, random))) {
        expect(decodeRecords(batch, place, 1 << 20)).toHaveLength(batch.recordCount)
      }
    } catch (error) {
      if (!(error instanceof KafkaError)) throw error
      refused++
    }
  }
  expect(refused).toBeGreaterThan(100)
})

it('refuses a batch that grows past the limit when decompressed', () => {
  const batch = encodeBatch([{ value: Buffer.alloc(1 << 20), timestampMs: 0 }], { compression: 'gzip' })
  expect(() => decodeRecords(batch, place, 1000)).toThrow(/gzip.*1000/)
})

it('keeps the checksum valid when a batch is placed in a log', () => {
  const batch = encodeBatch(numbered(2))
  placeBatch(batch, 40n, 6)
  const reread = readBatch(batch.bytes)
  verifyChecksum(reread)
  expect(reread.leaderEpoch).toBe(6)
  expect(decodeRecords(reread, place).map((record) => record.offset)).toEqual([40n, 41n])
})

it('decodes in steps, and gives records that spread and serialise', () => {
  const decoder = new RecordDecoder(encodeBatch(numbered(5)), place)
  const records = []
  decoder.decode(records, 2)
  expect([records.length, decoder.recordsLeft]).toEqual([2, 3])
  decoder.decode(records, 10)
  expect({ ...records[4] }).toMatchObject({ ...place, offset: 4n, value: Buffer.from('v4') })
  expect(JSON.parse(JSON.stringify(records[4])).offset).toBe('4')
})

it('gives every record the append time of a LogAppendTime batch', () => {
  const batch = encodeBatch(numbered(2), { logAppendTime: true, maxTimestampMs: 900 })
  expect(decodeRecords(batch, place).map((record) => record.timestampMs)).toEqual([900, 900])
})

it('leaves a full batch unchanged', () => {
  const builder = new BatchBuilder(64)
  expect(builder.append(null, 'x'.repeat(100), undefined, 0, 200)).toBe(true)
  expect(builder.append(null, 'y'.repeat(100), undefined, 5, 200)).toBe(false)
  expect(builder.finish()).toMatchObject({ recordCount: 1, lastOffsetDelta: 0, maxTimestampMs: 0 })
})

it.each(['abort', 'commit'])('reads back an %s marker', (outcome) => {
  const batch = encodeMarker({
    outcome,
    producerId: 4n,
    producerEpoch: 1,
    coordinatorEpoch: 0,
    timestampMs: 1,
  })
  expect(markerOutcome(readBatch(batch.bytes))).toBe(outcome)
})
