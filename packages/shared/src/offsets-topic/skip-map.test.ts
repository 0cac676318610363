import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { crc32c } from '../records/crc32c.ts'
import { FUZZ_FACTOR } from '../testing/fuzzing.ts'
import { decodeSkipMap, encodeSkipMap } from './skip-map.ts'

const topicId = 'AAECAwQFBgcICQoLDA0ODw'
const runs = { seed: 10, numRuns: 300 * FUZZ_FACTOR }

function mapOf(baseOffset, lengths) {
  let end = baseOffset
  const finished = lengths.map(([gap, length]) => {
    const start = end + BigInt(gap)
    end = start + BigInt(length)
    return { start, end }
  })
  return { baseOffset, topicId, leaderEpoch: 3, finished }
}

const length = fc.oneof(
  { arbitrary: fc.integer({ min: 1, max: 3 }), weight: 30 },
  fc.integer({ min: 1, max: 1e9 }),
)
const maps = fc
  .tuple(
    fc.bigInt({ min: 0n, max: 2n ** 62n }),
    fc.array(fc.tuple(length, length), { minLength: 1, maxLength: 60, size: 'max' }),
  )
  .map(([base, lengths]) => mapOf(base, lengths))

test('the stored form of version 1 does not change', () => {
  for (const stored of JSON.parse(
    readFileSync(new URL('fixtures/skip-map-v1.json', import.meta.url), 'utf8'),
  )) {
    const map = {
      baseOffset: BigInt(stored.baseOffset),
      topicId: stored.topicId,
      leaderEpoch: stored.leaderEpoch,
      finished: stored.finished.map(([start, end]) => ({ start: BigInt(start), end: BigInt(end) })),
    }
    expect(decodeSkipMap(stored.metadata)).toEqual(map)
    expect(encodeSkipMap(map)).toBe(stored.metadata)
  }
})

test('a map that fits comes back whole', () => {
  fc.assert(
    fc.property(maps, (map) => void expect(decodeSkipMap(encodeSkipMap(map))).toEqual(map)),
    runs,
  )
})

test('a map that is too long loses its tail and gains nothing', () => {
  fc.assert(
    fc.property(maps, fc.nat(120), (map, limit) => {
      const text = encodeSkipMap(map, limit)
      expect(text.length).toBeLessThanOrEqual(limit)
      if (text === '') return
      const kept = decodeSkipMap(text).finished
      const last = kept.pop()
      expect(kept).toEqual(map.finished.slice(0, kept.length))
      expect(last.start).toBe(map.finished[kept.length].start)
      expect(last.end).toBeLessThanOrEqual(map.finished[kept.length].end)
    }),
    runs,
  )
})

test('the worst pattern still keeps 24,000 offsets in 4,096 characters', () => {
  const text = encodeSkipMap(mapOf(0n, Array(20_000).fill([1, 1])))
  expect(text.length).toBeLessThanOrEqual(4096)
  expect(decodeSkipMap(text).finished.at(-1).end).toBeGreaterThan(24_000n)
})

test('nothing to remember is the empty string', () => {
  expect(encodeSkipMap(mapOf(5n, []))).toBe('')
})

test('a changed, dropped or added character voids the map', () => {
  fc.assert(
    fc.property(maps, fc.nat(), fc.nat(2), fc.string({ maxLength: 2 }), (map, place, cut, added) => {
      const text = encodeSkipMap(map)
      const at = place % text.length
      const changed = text.slice(0, at) + added + text.slice(at + cut)
      if (changed !== text) expect(decodeSkipMap(changed)).toBeNull()
    }),
    runs,
  )
})

test('any body under a valid checksum gives null or ordered ranges', () => {
  fc.assert(
    fc.property(fc.nat(2), fc.uint8Array({ maxLength: 40 }), (kind, body) => {
      const bytes = Buffer.concat([Buffer.alloc(28), Buffer.of(kind), body, Buffer.alloc(4)])
      bytes.writeUInt32BE(crc32c(bytes.subarray(0, -4)) >>> 0, bytes.length - 4)
      const map = decodeSkipMap(`~skip1:${bytes.toString('base64url')}`)
      if (kind === 2) expect(map).toBeNull()
      const edges = map?.finished.flatMap(({ start, end }) => [start, end]) ?? []
      expect(edges.every((edge, index) => edge > (edges[index - 1] ?? -1n))).toBe(true)
    }),
    runs,
  )
})

test.each(['', 'note', '~skip1:', '~skip2:AAAA', 'AgAAAZRk'])('foreign metadata %j is no map', (text) => {
  expect(decodeSkipMap(text)).toBeNull()
})
