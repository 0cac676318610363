// A log repeats a few header keys in every record, and turning bytes into a string is a call into Node.

const SLOTS = 256
const LONGEST_KEY_BYTES = 64
const known: string[] = Array.from({ length: SLOTS }, () => '')

/** The text of `length` bytes from `start`. Short ASCII keys are remembered. */
export function headerKey(data: Buffer, start: number, length: number): string {
  if (length === 0) return ''
  const ends = (data[start] as number) * 7 + (data[start + length - 1] as number) * 31
  const slot = (ends + (data[start + (length >> 1)] as number) * 3 + length * 13) % SLOTS
  const candidate = known[slot] as string
  if (candidate.length === length) {
    let at = 0
    while (at < length && candidate.charCodeAt(at) === data[start + at]) at++
    if (at === length) return candidate
  }
  const key = data.toString('utf8', start, start + length)
  if (length <= LONGEST_KEY_BYTES && key.length === length) known[slot] = key
  return key
}
