import type { Random } from '@tidemark/shared'

const NUMBERS = [0, 1, -1, -2, 127, -128, 32_767, -32_768, 2_000_000_000, 2 ** 31 - 1, -(2 ** 31)]
const BIGINTS = [0n, -1n, -7n, 2n ** 31n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)]
const TEXTS = [
  '',
  '__proto__',
  'constructor',
  '__consumer_offsets',
  '..',
  '\0',
  '(a+)+$',
  'x'.repeat(32_767),
  null,
]

export function pick<T>(choices: readonly T[], random: Random): T {
  return choices[Math.floor(random.next() * choices.length)] as T
}

type Place = [holder: Record<string, unknown>, name: string]

function placesIn(value: unknown): Place[] {
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return []
  const holder = value as Record<string, unknown>
  return Object.keys(holder).flatMap((name): Place[] => [[holder, name], ...placesIn(holder[name])])
}

/** Gives one field of a decoded message an extreme value of its own type. The codec may refuse the result. */
export function makeAbsurd(message: unknown, random: Random): void {
  const places = placesIn(message)
  if (places.length === 0) return
  const [holder, name] = pick(places, random)
  const value = holder[name]
  if (typeof value === 'number') holder[name] = pick(NUMBERS, random)
  else if (typeof value === 'bigint') holder[name] = pick(BIGINTS, random)
  else if (typeof value === 'boolean') holder[name] = !value
  else if (Array.isArray(value)) holder[name] = pick([[], null, [...value, ...value]], random)
  else if (Buffer.isBuffer(value))
    holder[name] = pick([value.subarray(0, 3), Buffer.concat([value, value]), null], random)
  else if (typeof value === 'string' || value === null) holder[name] = pick(TEXTS, random)
}
