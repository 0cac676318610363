import { idOf } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** An acknowledged record is where its receipt says, a refused one is nowhere, and each is stored once, in order. */
export function* honestReceipts({ world, records, history }: Evidence): Iterable<string> {
  const ids = new Set([...records.map(({ id }) => id), ...world.archive.neverReadable])
  // A truncation or a deletion undoes a write, so the producer may then rightly send the record again or call it refused.
  const lasting = records.filter(({ truncated }) => !truncated)
  const values = new Set(lasting.map(({ value }) => value))
  for (const { value, fate, place } of history.sends) {
    if (fate === 'refused' && values.has(value)) yield `${value} was refused or aborted, but can be read`
    if (fate === 'acknowledged' && (place === null || !ids.has(idOf({ ...place, value }))))
      yield `${value} was acknowledged at ${place?.partition}@${place?.offset}, but never was there`
  }
  const stored = new Set<string>()
  const latest = new Map<string, number>()
  for (const { id, value, topic, partition } of lasting.sort((a, b) => Number(a.offset - b.offset))) {
    const [process, serial] = value.split('/')
    const lane = `${process} ${topic} ${partition}`
    if (stored.has(value)) yield `${id} is stored twice`
    else if (Number(serial) < (latest.get(lane) ?? -1))
      yield `${id} is stored after a record that was sent later`
    stored.add(value)
    latest.set(lane, Number(serial))
  }
}
