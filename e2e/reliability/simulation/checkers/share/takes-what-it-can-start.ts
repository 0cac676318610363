import type { Evidence } from '../evidence.ts'

/** The consumer judges its pace over two stretches of a tenth of a second. */
const LATELY_MS = 300

/** A member asks for no more records than it has handlers, and as many as it has lately finished. */
export function* takesWhatItCanStart({ scenario: { program }, history }: Evidence): Iterable<string> {
  if (program.kind !== 'share') return
  for (const { process, maxRecords, at } of history.demands) {
    if (maxRecords <= program.concurrency) continue
    const lately = history.deliveries.filter(
      (each) =>
        each.process === process &&
        each.ended !== null &&
        each.ended.step < at.step &&
        each.ended.atMs >= at.atMs - LATELY_MS,
    )
    if (maxRecords > program.concurrency + lately.length)
      yield `${process} asked for ${maxRecords} records, with ${program.concurrency} handlers and ${lately.length} lately finished`
  }
}
