// A pull loop that copies each record to the output topic, in one transaction with its offset.
import type { KafkaError } from '@tidemark/client'
import type { PipelineProgram } from '../scenario.ts'
import type { Delivery } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { Copier } from './copier.ts'
import { Reader, type SourceRecord } from './reader.ts'

export async function pipelineReader(instance: Instance, program: PipelineProgram): Promise<void> {
  const { world, client, dice, process, stop } = instance
  const { scenario } = world
  const reader = new Reader(instance)
  const copier = new Copier(instance, reader, 0)
  await copier.init()
  const consumer = await client.pullConsumer({ ...reader.options(), autoCommit: false })
  reader.started(consumer)

  /** Null if the transaction committed. */
  async function copy(records: SourceRecord[], deliveries: Delivery[]): Promise<KafkaError | null> {
    await process.sleep(reader.workMs())
    const fails = !world.healed && !scenario.clean && dice.chance(scenario.failingHandlers)
    const failure = fails ? new Error('The program gives the transaction up') : null
    return copier.copy(consumer, records, deliveries, failure).then(
      () => null,
      (error) => error,
    )
  }

  while (!stop.signal.aborted) {
    const records = await reader.poll(consumer, dice.pick([3, 20]))
    const deliveries = reader.deliver(records)
    if (deliveries.length === 0) continue
    let error: KafkaError | null = null
    if (program.transactionFor === 'poll') error = await copy(records, deliveries)
    else
      for (const [index, record] of records.entries())
        error = (await copy([record], deliveries.slice(index, index + 1))) ?? error
    if (error === null) continue
    if (program.afterAbort === 'seeks back') {
      // If the commit may have happened, only the stored offsets tell where to go on, so the program restarts.
      if (error.outcomeUnknown) return
      for (const [index, first] of deliveries.entries())
        reader.seekBack(consumer, records[index] as SourceRecord, first)
    }
    reader.moved(consumer.assignment())
  }
}
