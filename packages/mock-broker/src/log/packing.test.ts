import { encodeBatch } from '@tidemark/shared'
import { expect, it } from 'vitest'
import { range } from '../../../shared/src/testing/numbers.ts'
import { BatchPacker, joinNeighbours } from './packing.ts'

it('serves a thousand small batches as a few views, with every byte in its place', () => {
  const packer = new BatchPacker()
  const value = (index) => `${index}`.padEnd(index === 500 ? 5000 : 100)
  const batches = range(0, 1000).map((index) => encodeBatch([{ value: value(index), timestampMs: 0 }]))
  const whole = Buffer.concat(batches.map(({ bytes }) => bytes))
  for (const batch of batches) packer.pack(batch)
  const views = joinNeighbours(batches.map(({ bytes }) => bytes))
  expect(Buffer.concat(views).equals(whole)).toBe(true)
  expect(views.length).toBeLessThan(20)
})
