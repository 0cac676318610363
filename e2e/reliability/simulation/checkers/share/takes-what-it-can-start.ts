import type { Delivery, Moment } from '../../world/history.ts'
import type { Evidence } from '../evidence.ts'

/** The consumer judges its pace over two stretches of a tenth of a second of work. */
const LATELY_MS = 300

/** A member asks for no more records than it has handlers, and as many as it has lately finished. */
export function* takesWhatItCanStart({ scenario: { program }, history }: Evidence): Iterable<string> {
  if (program.kind !== 'share') return
  const latestFirst = history.deliveries
    .filter((each): each is Ended => each.ended !== null)
    .sort((a, b) => b.ended.step - a.ended.step)
  for (const { process, maxRecords, at } of history.demands) {
    if (maxRecords <= program.concurrency) continue
    const lately = finishedLately(
      latestFirst.filter((each) => each.process === process && each.ended.step < at.step),
    )
    if (maxRecords > program.concurrency + lately)
      yield `${process} asked for ${maxRecords} records, with ${program.concurrency} handlers and ${lately} lately finished`
  }
}

type Ended = Delivery & { ended: Moment }

/** Time in which no handler ran does not count, nor does one that the consumer may have given up. */
function finishedLately(latestFirst: readonly Ended[]): number {
  let workedMs = 0
  let countedFromMs = Number.POSITIVE_INFINITY
  for (const [index, { started, ended, succeeded }] of latestFirst.entries()) {
    if (workedMs - Math.max(0, ended.atMs - countedFromMs) > LATELY_MS) return index
    if (!succeeded) continue
    workedMs += Math.max(0, Math.min(ended.atMs, countedFromMs) - started.atMs)
    countedFromMs = Math.min(countedFromMs, started.atMs)
  }
  return latestFirst.length
}
