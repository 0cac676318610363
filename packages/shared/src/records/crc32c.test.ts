import { expect, it, onTestFinished, vi } from 'vitest'
import { seededRandom } from '../runtime/random.ts'
import { range } from '../testing/numbers.ts'
import { foldingCrc } from './crc-fold.ts'
import { crc32c, crc32cWithin, portableCrc32c } from './crc32c.ts'

it('computes the standard CRC-32C', () => {
  expect(crc32c(Buffer.from('123456789'))).toBe(0xe3069283)
})

it('gets the same by folding, at any length and alignment', () => {
  const folded = foldingCrc(crc32cWithin)
  const data = Buffer.concat(range(0, 4).map((seed) => seededRandom(seed).bytes(60_000)))
  const lengths = [323, 1000, 16_384 + 250, 2 * 16_384 + 250, 200_000].flatMap((from) =>
    range(from, from + 100),
  )
  const parts = lengths.map((length, at) => data.subarray(at, at + length))
  expect(parts.map(folded)).toEqual(parts.map(portableCrc32c))
  expect(parts.map(crc32c)).toEqual(parts.map(portableCrc32c))
})

it('does without folding where there is no WebAssembly', () => {
  vi.stubGlobal('WebAssembly', undefined)
  onTestFinished(() => void vi.unstubAllGlobals())
  expect(foldingCrc(crc32cWithin)).toBeNull()
})
