import type { world } from '../../../../packages/client/src/consumer/testing/world.ts'

type World = Awaited<ReturnType<typeof world>>

/** One batch a record, so that a truncation can cut anywhere. */
export async function append(w: World, ...values: string[]) {
  for (const value of values) await w.cluster.append('t', [{ partition: 0, key: value, value }])
}

export const valuesOf = (records: { value: Buffer | null }[]) => records.map(({ value }) => String(value))
