// Which work a program's own positions stand for, when it commits from inside a handler.
import { KafkaError, type Position, partitionKey } from '@tidemark/shared'
import { FINISHED } from '../../partition/chunk.ts'
import type { Claim } from '../../partition/delivery.ts'
import { Lease } from '../../partition/lease.ts'
import type { Call } from '../call.ts'
import type { Task } from './task.ts'

/** The tasks of a call whose handler is running. */
export interface WorkInHand {
  readonly lease: Lease
  readonly tasks: readonly Task[]
  /** Null for a handler that is on the stack and has not needed one. */
  readonly call: Call | null
}

/** After an abort a position no longer vouches for the earlier records of its call, whose outputs may be gone. */
export function requireRedone(positions: readonly Position[], inHand: readonly WorkInHand[]): void {
  for (const { lease, tasks, call } of inHand) {
    if (!call?.abortedBy) continue
    const own = positions.filter(
      (each) => partitionKey(each) === lease.key && (Lease.behind(each) ?? lease) === lease,
    )
    const named = new Set(own.map(({ nextOffset }) => nextOffset - 1n))
    const last = tasks.findLastIndex(({ record }) => named.has(record.offset))
    const passed = tasks.find(
      ({ record, dropped, transaction }, index) =>
        index < last && dropped === null && transaction !== 'committed' && !named.has(record.offset),
    )
    if (passed === undefined) continue
    const { topic, partition, offset } = passed.record
    const message = `Cannot add an offset of ${lease.key} to the transaction: it would pass offset ${offset}, whose transaction may have aborted. Let the handler fail, or name a position for each record`
    throw new KafkaError('UNFINISHED_WORK', message, { topic, partition, offset })
  }
}

/**
 * A position after a record in hand vouches for its call up to that record, and for nothing that runs beside it.
 * `rewind` is for work that is finished already when its transaction aborts, and `committed` hears of the others.
 */
export function claimsOf(
  positions: readonly Position[],
  inHand: readonly WorkInHand[],
  rewind: (lease: Lease) => void,
  committed: (lease: Lease, tasks: readonly Task[]) => void,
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
        const open = tasks.filter(({ transaction }) => transaction !== 'committed')
        for (const task of open) task.transaction = error ?? 'committed'
        if (lease === null) return
        if (error === null) return void committed(lease, open)
        const isUndone = ({ chunk, index, transaction }: Task): boolean =>
          chunk.states[index] === FINISHED && transaction !== 'committed'
        if (tasks.length === 0 || tasks.some(isUndone)) rewind(lease)
      },
    }
  })
}
