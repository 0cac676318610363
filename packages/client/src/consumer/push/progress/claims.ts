// Which work a program's own positions stand for, when it commits from inside a handler.
import { type KafkaError, type Position, partitionKey } from '@tidemark/shared'
import { FINISHED } from '../../partition/chunk.ts'
import type { Claim } from '../../partition/delivery.ts'
import { Lease } from '../../partition/lease.ts'
import type { Task } from './task.ts'

/** The tasks of a call whose handler is running. */
export interface WorkInHand {
  readonly lease: Lease
  readonly tasks: readonly Task[]
}

/**
 * A position after a record in hand vouches for its call up to that record, and for nothing that runs beside it.
 * `rewind` is for work that is finished already when its transaction aborts.
 */
export function claimsOf(
  positions: readonly Position[],
  inHand: readonly WorkInHand[],
  rewind: (lease: Lease) => void,
): Claim[] {
  const byRecord = new Map<string, { work: WorkInHand; count: number }[]>()
  for (const work of inHand)
    for (const [index, { record }] of work.tasks.entries()) {
      const key = `${partitionKey(record)}@${record.offset + 1n}`
      byRecord.set(key, [...(byRecord.get(key) ?? []), { work, count: index + 1 }])
    }
  const claims = new Map<
    string,
    { lease: Lease | null; position: Position; counts: Map<WorkInHand, number> }
  >()
  for (const position of positions) {
    const named = Lease.behind(position)
    const candidates = byRecord.get(`${partitionKey(position)}@${position.nextOffset}`) ?? []
    const found = candidates.filter(({ work }) => named === null || work.lease === named)
    // The record of a retry topic shows its origin, and its lease is that of the retry topic.
    const lease = named ?? found[0]?.work.lease ?? null
    const key = lease?.key ?? partitionKey(position)
    const earlier = claims.get(key)
    const counts = earlier?.lease === lease ? earlier.counts : new Map<WorkInHand, number>()
    for (const { work, count } of found) if (work.lease === lease) counts.set(work, count)
    claims.set(key, { lease, position, counts })
  }
  return [...claims.values()].map(({ lease, position, counts }) => {
    const tasks = [...counts].flatMap(([work, count]) => work.tasks.slice(0, count))
    return {
      lease,
      position,
      spans: tasks.map(({ chunk, index }) => ({ chunk, from: index, to: index + 1 })),
      wholeLease: tasks.length > 0,
      settled(error: KafkaError | null): void {
        for (const task of tasks)
          if (task.transaction !== 'committed') task.transaction = error ?? 'committed'
        if (error === null || lease === null) return
        const isUndone = ({ chunk, index, transaction }: Task): boolean =>
          chunk.states[index] === FINISHED && transaction !== 'committed'
        if (tasks.length === 0 || tasks.some(isUndone)) rewind(lease)
      },
    }
  })
}
