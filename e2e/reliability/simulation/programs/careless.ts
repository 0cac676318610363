// Pull loops that throw, break and seek, commit in `finally`, and start again.
import { positionAfter } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import type { CarelessProgram } from '../scenario.ts'
import type { Delivery } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { Reader, type SourceRecord } from './reader.ts'

class WorkFailed extends Error {}

type Exit = 'throw' | 'break' | 'seek and break' | 'seek and throw'

export async function carelessReader(
  instance: Instance,
  { loop, autoCommit }: CarelessProgram,
): Promise<void> {
  const { world, client, dice, process, stop } = instance
  const { scenario, history } = world
  const reader = new Reader(instance)
  const maxPollIntervalMs = dice.pick([2000, 20_000])
  const consumer = await client.pullConsumer({ ...reader.options(), autoCommit, maxPollIntervalMs })
  reader.started(consumer)

  function chooseExit(exits: readonly Exit[]): Exit | null {
    if (world.healed || !dice.chance(0.05 + scenario.failingHandlers)) return null
    const exit = dice.pick(exits)
    history.count(`loop ends by ${exit}`)
    return exit
  }

  /** Ends the work on a record, which is undone if the loop ends there. Returns whether the loop goes on. */
  function conclude(record: SourceRecord, delivery: Delivery, exit: Exit | null): boolean {
    reader.end(delivery, exit === null)
    if (exit === null) return true
    reader.note(`leaves its loop at ${partitionKey(record)}@${record.offset} by ${exit}`)
    if (exit.startsWith('seek')) reader.seekBack(consumer, record, delivery)
    if (exit.endsWith('throw')) throw new WorkFailed()
    return false
  }

  async function work(record: SourceRecord, delivery: Delivery): Promise<boolean> {
    const workMs = reader.workMs()
    if (workMs > 0) await process.sleep(workMs)
    return conclude(record, delivery, chooseExit(['throw', 'break', 'seek and break', 'seek and throw']))
  }

  async function overPoll(): Promise<void> {
    const records = await reader.poll(consumer, dice.pick([1, 4, 12]))
    const deliveries = reader.deliver(records)
    const at = (index: number): Delivery => deliveries[index] as Delivery
    let reached = 0
    try {
      if (loop === 'forEach')
        records.forEach((record) => {
          conclude(record, at(reached++), chooseExit(['throw', 'seek and throw']))
        })
      else for (const record of records) if (!(await work(record, at(reached++)))) break
    } finally {
      for (const delivery of deliveries.slice(reached)) reader.end(delivery, false)
      // Naming the record in hand is the program's word that it is done. Naming later ones has to be refused.
      const inHand = deliveries[reached - 1]
      const passes =
        inHand && deliveries.slice(reached).some((each) => partitionKey(each) === partitionKey(inHand))
      if (passes && dice.chance(0.5)) await reader.commit(consumer, records.map(positionAfter))
      if (!autoCommit || dice.chance(0.3)) await reader.commit(consumer)
    }
  }

  async function overConsumer(): Promise<void> {
    // Nothing else ends a wait for the next record.
    let working = false
    const close = (): unknown => working || consumer.close()
    stop.signal.addEventListener('abort', close)
    try {
      for await (const record of consumer) {
        working = true
        if (!(await work(record, reader.deliver([record])[0] as Delivery))) break
        if (stop.signal.aborted) return void (await reader.commit(consumer))
        working = false
      }
    } finally {
      stop.signal.removeEventListener('abort', close)
      if (dice.chance(0.5)) await reader.commit(consumer)
    }
  }

  async function overBatch(): Promise<void> {
    const options = { timeoutMs: 500, maxRecords: dice.pick([1, 4, 12]) }
    try {
      await consumer.handleBatch(async (records) => {
        const deliveries = reader.deliver(records)
        await process.sleep(reader.workMs())
        // Too early to count for this batch.
        if (dice.chance(0.2)) await reader.commit(consumer)
        const exit = chooseExit(['throw', 'seek and throw'])
        for (const delivery of deliveries) reader.end(delivery, exit === null)
        conclude(records[0] as SourceRecord, deliveries[0] as Delivery, exit)
      }, options)
    } finally {
      if (!autoCommit || dice.chance(0.3)) await reader.commit(consumer)
    }
  }

  const once = loop === 'for await' ? overConsumer : loop === 'handleBatch' ? overBatch : overPoll
  while (!stop.signal.aborted)
    await once().catch((error) => error instanceof WorkFailed || reader.undecoded(error))
  await reader.commit(consumer)
}
