import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../testing/fuzzing.ts'
import {
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
} from './consumer-protocol.ts'

const partitions = [
  { topic: 'a', partition: 0 },
  { topic: 'a', partition: 2 },
  { topic: 'b', partition: 1 },
]
const full = { topics: ['a', 'b'], userData: Buffer.from('u'), owned: partitions, generation: 7, rack: 'r1' }

test.each([
  [0, { owned: [], generation: null, rack: null }],
  [1, { generation: null, rack: null }],
  [2, { rack: null }],
  [3, {}],
])('a version %i subscription keeps the fields of its version', (version, absent) => {
  expect(decodeSubscription(encodeSubscription(full, version))).toEqual({ ...full, ...absent })
})

test('the bytes of a subscription do not depend on the order of its lists', () => {
  const reordered = { ...full, topics: ['b', 'a'], owned: partitions.toReversed() }
  expect(encodeSubscription(reordered)).toEqual(encodeSubscription(full))
})

test('a newer version is read as far as it is known', () => {
  const newer = (bytes) => Buffer.concat([Buffer.of(0, 9), bytes.subarray(2), Buffer.from('more')])
  expect(decodeSubscription(newer(encodeSubscription(full)))).toEqual(full)
  expect(decodeAssignment(newer(encodeAssignment({ partitions })))).toEqual({ partitions, userData: null })
})

test('empty bytes are an empty assignment', () => {
  expect(decodeAssignment(Buffer.alloc(0))).toEqual({ partitions: [], userData: null })
})

test('damaged bytes are read or refused as malformed, and a truncation is always refused', () => {
  const bytes = encodeSubscription(full)
  for (let end = 0; end < bytes.length; end++) {
    expect(() => decodeSubscription(bytes.subarray(0, end))).toThrow(
      /Cannot read a ConsumerProtocolSubscription/,
    )
  }
  const property = fc.property(fc.nat(bytes.length - 1), fc.nat(255), (at, byte) => {
    try {
      return decodeSubscription(Buffer.from(bytes.with(at, byte))).owned.length < bytes.length
    } catch (error) {
      return error.code === 'MALFORMED_MESSAGE'
    }
  })
  fc.assert(property, { seed: 11, numRuns: 1000 * FUZZ_FACTOR })
})
