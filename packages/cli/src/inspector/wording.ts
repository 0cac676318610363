import { digits } from '../terminal/numbers.ts'

export function clipped(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text
  // A slice would keep the whole of the long text alive.
  return `${[...text.slice(0, maxLength)].join('')}… (${digits(text.length - maxLength)} more characters)`
}

/** `0-3, 7` for 0, 1, 2, 3 and 7. */
export function numberRuns(numbers: readonly number[]): string {
  const runs: [first: number, last: number][] = []
  for (const number of numbers.toSorted((a, b) => a - b)) {
    const run = runs.at(-1)
    if (run?.[1] === number - 1) run[1] = number
    else runs.push([number, number])
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ')
}
