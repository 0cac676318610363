import type { Outcome } from './simulate.ts'

export function describeFailure({ seed, group, violations }: Outcome): string {
  return [
    `Seed ${seed} failed. Replay it with: pnpm simulate --group ${group} --seed ${seed}`,
    ...violations.map(({ checker, message }) => `  ${checker}: ${message}`),
  ].join('\n')
}

/** How often each fault, mode and event occurred over many seeds. */
export class Totals {
  readonly counts = new Map<string, number>()

  add({ counts }: Outcome): void {
    for (const [name, count] of counts) this.counts.set(name, (this.counts.get(name) ?? 0) + count)
  }

  toString(): string {
    const rows = [...this.counts].sort(([a], [b]) => (a < b ? -1 : 1))
    return rows.map(([name, count]) => `${String(count).padStart(10)}  ${name}`).join('\n')
  }
}
