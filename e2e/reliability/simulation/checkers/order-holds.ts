import { isAtMostOnce, isExactlyOnce } from '../scenario.ts'
import { type Delivery, idOf } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/**
 * Within a partition or key, a record starts only when those before it are finished, by whichever member.
 * One owner never runs two at once, and never goes back over what it has finished.
 */
export function* orderHolds(evidence: Evidence): Iterable<string> {
  const { scenario, history, records } = evidence
  const { program } = scenario
  const ordering = program.kind === 'push' ? program.ordering : 'partition'
  if (ordering === 'none') return
  const laneOf = ({ topic, partition, key }: Pick<Delivery, 'topic' | 'partition' | 'key'>): string =>
    ordering === 'key' ? `${topic} ${partition} ${key}` : `${topic} ${partition}`
  const lanes = new Map<string, typeof records>()
  for (const record of records) lanes.set(laneOf(record), [...(lanes.get(laneOf(record)) ?? []), record])
  for (const lane of isExactlyOnce(scenario) ? lanes.values() : []) {
    const written = lane.filter(({ id }) => evidence.outputs.includes(id))
    for (const [index, { id, topicId }] of written.entries()) {
      const before = written[index - 1]
      if (
        before?.topicId === topicId &&
        evidence.outputs.indexOf(before.id) > evidence.outputs.lastIndexOf(id)
      )
        yield `The output of ${id} comes before that of ${before.id}`
    }
  }
  const byOwner = new Map<string, Delivery[]>()

  for (const delivery of history.deliveries) {
    const { audience, process, offset, started, call } = delivery
    const owner = `${delivery.lease} ${laneOf(delivery)}`
    const before = byOwner.get(owner) ?? []
    const fault = (what: string): string => `${process} started ${idOf(delivery)} ${what}`
    const together = before.filter((other) => other.call === call)
    const running = before.find(
      (other) => other.call !== call && (other.ended?.step ?? Infinity) > started.step,
    )
    if (running) yield fault(`while ${idOf(running)} was running`)
    const ahead = before.find((other) => other.offset >= offset && (other.finished || other.call === call))
    // After a commit with no answer, an exactly-once consumer goes back unannounced. Its outputs show the order.
    if (ahead && !isExactlyOnce(scenario)) yield fault(`after ${idOf(ahead)}`)
    byOwner.set(owner, [...before, delivery])

    // A loop that goes on after an abort starts on later records, whose transactions then cannot commit.
    if (isAtMostOnce(scenario) || (program.kind === 'pipeline' && program.afterAbort === 'goes on')) continue
    const lane = lanes.get(laneOf(delivery)) ?? []
    const { topicId, sinceEpoch = Infinity } = lane.find(({ id }) => id === idOf(delivery)) ?? {}
    const overtaken = lane.find(
      (record) =>
        record.topicId === topicId &&
        record.offset < offset &&
        record.sinceEpoch <= sinceEpoch &&
        !together.some((other) => other.offset === record.offset) &&
        evidence.releasedAtMs(audience, record) > started.atMs,
    )
    if (overtaken) yield fault(`before ${overtaken.id} was finished`)
  }
}
