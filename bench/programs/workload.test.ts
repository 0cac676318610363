import { gzipSync } from 'node:zlib'
import { expect, it } from 'vitest'
import { quantile } from './meter.ts'
import { bufferWorkload, isIntact, stringWorkload, Tally } from './workload.ts'

const workload = bufferWorkload(100)
const range = (count) => Array.from({ length: count }, (_, index) => index)

function tallyOf(indexes, valueIndex = (index) => index) {
  const tally = new Tally()
  for (const index of indexes) tally.add(workload.key(index), workload.value(valueIndex(index)))
  return tally
}

it('accepts the right records in any order', () => {
  expect(() => tallyOf(range(10_000).reverse()).verify(workload, 10_000)).not.toThrow()
})

it('notices a missing record, a repeat in its place, and values under the wrong keys', () => {
  expect(() => tallyOf(range(99)).verify(workload, 100)).toThrow('Expected 100 records and got 99')
  expect(() => tallyOf([...range(99), 0]).verify(workload, 100)).toThrow('checksum')
  expect(() => tallyOf(range(100), (index) => index ^ 1).verify(workload, 100)).toThrow('checksum')
})

it('notices a change to any byte of a value', () => {
  expect(isIntact(workload, workload.value(7))).toBe(true)
  for (const at of range(100)) {
    const changed = Buffer.from(workload.value(7))
    changed[at] ^= 1
    expect(isIntact(workload, changed)).toBe(false)
  }
})

it('gives the same records as strings and as buffers', () => {
  expect(stringWorkload(100).value(5000)).toBe(String(workload.value(5000)))
  expect(workload.key(0)).toHaveLength(10)
})

it('compresses like ordinary text', () => {
  const text = Buffer.concat(range(600).map(workload.value))
  expect(text.length / gzipSync(text).length).toBeGreaterThan(2)
  expect(text.length / gzipSync(text).length).toBeLessThan(6)
})

it('finds medians of odd and even counts', () => {
  expect([quantile([9, 1, 2], 0.5), quantile([10, 1, 2, 4], 0.5), quantile([3], 0.99)]).toEqual([2, 3, 3])
})
