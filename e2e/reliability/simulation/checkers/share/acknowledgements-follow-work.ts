import { GROUP } from '../../scenario.ts'
import { idOf } from '../../world/history.ts'
import type { Evidence } from '../evidence.ts'

/** A member accepts only what it has finished, rejects only what is dead-lettered or skipped, and calls no record a gap. */
export function* acknowledgementsFollowWork(evidence: Evidence): Iterable<string> {
  const { records, history } = evidence
  const byPlace = new Map(
    records.map((record) => [`${record.topicId} ${record.partition} ${record.offset}`, record]),
  )
  const finishedAt = new Map<string, number>()
  for (const delivery of history.deliveries.toReversed())
    if (delivery.finished !== null) {
      const key = `${delivery.process} ${idOf(delivery)}`
      finishedAt.set(key, Math.min(delivery.finished.step, finishedAt.get(key) ?? Infinity))
    }
  for (const { process, topicId, partition, offset, type, at } of history.acknowledgements) {
    const record = byPlace.get(`${topicId} ${partition} ${offset}`)
    if (record === undefined) continue
    const { id, removed } = record
    if (type === 'accept' && (finishedAt.get(`${process} ${id}`) ?? Infinity) > at.step)
      yield `${process} accepted ${id} before it had finished it`
    if (type === 'gap' && (removed?.atMs ?? Infinity) > at.atMs) yield `${process} called ${id} a gap`
    const isSkipped = (): boolean => history.skips.some((skip) => skip.audience === GROUP && skip.id === id)
    if (
      type === 'reject' &&
      evidence.copiedAtMs(id, ({ deadLetter }) => deadLetter) > at.atMs &&
      !isSkipped()
    )
      yield `${process} rejected ${id} before its dead letter was stored`
  }
}
