import { useRef } from 'preact/hooks'
import type { Decimal } from '../view.ts'

/** The highest lag comes first, and an unknown one last. */
export function byLag(a: { lag: Decimal | null }, b: { lag: Decimal | null }): number {
  return Number(BigInt(b.lag ?? -1) - BigInt(a.lag ?? -1))
}

/**
 * Keeps rows in their last order while `element` matches `inUse`, so that an update does not move the one that is
 * about to be chosen. New rows go to the end. A new `setting` sorts them anyway.
 */
export function useSteadyOrder<Row>(
  rows: readonly Row[],
  keyOf: (row: Row) => string,
  { element, inUse, setting }: { element: Element | null; inUse: string; setting: string },
): readonly Row[] {
  const last = useRef({ setting, ranks: new Map<string, number>() })
  const { ranks } = last.current
  const rankOf = (row: Row): number => ranks.get(keyOf(row)) ?? ranks.size
  const held = last.current.setting === setting && element?.matches(inUse)
  const ordered = held ? rows.toSorted((a, b) => rankOf(a) - rankOf(b)) : rows
  last.current = { setting, ranks: new Map(ordered.map((row, rank) => [keyOf(row), rank])) }
  return ordered
}
