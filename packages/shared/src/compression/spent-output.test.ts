import { expect, test, vi } from 'vitest'
import { freeOutput } from './spent-output.ts'

test.each([
  { name: 'a whole buffer', size: 65_536, from: 0, freed: true },
  { name: 'a buffer behind its size', size: 65_536, from: 4, freed: true },
  { name: 'a part of a larger buffer', size: 65_536, from: 5, freed: false },
  { name: 'a small buffer', size: 16, from: 0, freed: false },
])('whether $name is freed: $freed', ({ size, from, freed }) => {
  const transfer = vi.fn()
  freeOutput(Buffer.from(Object.assign(new ArrayBuffer(size), { transfer }), from))
  expect(transfer).toHaveBeenCalledTimes(freed ? 1 : 0)
})
