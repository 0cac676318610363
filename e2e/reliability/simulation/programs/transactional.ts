// Copies each record to the output topic, in one transaction with its offset.
import { KafkaError, positionAfter } from '@tidemark/client'
import { OUTPUT_TOPIC, TIMES } from '../scenario.ts'
import { idOf } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { Reader } from './reader.ts'

export async function transactionalReader(instance: Instance): Promise<void> {
  const { world, client, dice, process, stop, service } = instance
  const reader = new Reader(instance)
  const producer = client.transactionalProducer({
    transactionalId: service,
    transactionTimeoutMs: TIMES.transactionMs,
    deliveryTimeoutMs: 2000,
  })
  await producer.init()
  const consumer = await client.pullConsumer({ ...reader.options(), autoCommit: false })
  instance.controls = { consumer, seek: () => undefined }

  while (!stop.signal.aborted) {
    const records = await consumer.poll({ timeoutMs: 500, maxRecords: dice.pick([3, 20]) })
    const deliveries = reader.deliver(records)
    if (deliveries.length === 0) continue
    const transaction = await producer.begin()
    try {
      void transaction.sendMany(records.map((record) => ({ topic: OUTPUT_TOPIC, value: idOf(record) })))
      await process.sleep(reader.workMs())
      for (const delivery of deliveries) reader.end(delivery, true)
      await transaction.sendOffsets(consumer, records.map(positionAfter))
      if (!world.healed && !world.scenario.clean && dice.chance(world.scenario.failingHandlers))
        throw new KafkaError('HANDLER_FAILED', 'The program gives the transaction up')
      await transaction.commit()
      world.history.count('committed transaction')
      reader.note('commits its transaction')
    } catch (error) {
      if (!(error instanceof KafkaError)) throw error
      for (const delivery of deliveries) delivery.succeeded = false
      reader.note(`loses its transaction: ${error.message}`)
      // If the commit may have happened, only the stored offsets tell where to go on, so the program restarts.
      if (
        !(await transaction.abort().then(
          () => true,
          () => false,
        ))
      )
        return
      world.history.count('aborted transaction')
      // A partition that has changed hands since starts from its stored offset anyway.
      for (const first of deliveries) {
        if (first.lease !== reader.leaseOf(first)) continue
        reader.moved([first])
        void consumer.seek({ topic: first.topic, partition: first.partition }, first.offset)
      }
    }
  }
}
