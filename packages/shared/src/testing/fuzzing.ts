import type { Random } from '../runtime/random.ts'

/** Multiplies the runs of seeded tests: `TIDEMARK_FUZZ=100 pnpm test` is the long run. */
export const FUZZ_FACTOR: number = Number(process.env.TIDEMARK_FUZZ ?? 1)

const EXTREMES = ['7fffffff', 'ffffffff', '80000000', '00000000', 'ffffffff0f', '7fff']

/** A copy of `bytes` that is cut, has a bit flipped, or has an extreme number written into it. */
export function mutate(bytes: Buffer, random: Random): Buffer {
  const below = (limit: number): number => Math.floor(random.next() * limit)
  const copy = Buffer.from(bytes)
  const at = below(copy.length)
  const kind = below(4)
  if (kind === 0) return copy.subarray(0, at)
  if (kind === 1) copy.write(EXTREMES[below(EXTREMES.length)] as string, at, 'hex')
  else copy[at] = (copy[at] as number) ^ (1 << below(8))
  return copy
}
