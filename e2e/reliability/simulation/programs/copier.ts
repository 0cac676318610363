import { type Consumer, type KafkaError, positionAfter, type TransactionalProducer } from '@tidemark/client'
import { messageOf } from '@tidemark/shared'
import { OUTPUT_TOPIC, TIMES } from '../scenario.ts'
import { type Delivery, idOf } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import type { Reader, SourceRecord } from './reader.ts'

/** Copies records to the output topic, in one transaction with their offsets. */
export class Copier {
  readonly #instance: Instance
  readonly #reader: Reader
  readonly #producer: TransactionalProducer

  constructor(instance: Instance, reader: Reader, index: number) {
    this.#instance = instance
    this.#reader = reader
    this.#producer = instance.client.transactionalProducer({
      transactionalId: `${instance.service}-${index}`,
      transactionTimeoutMs: TIMES.transactionMs,
      deliveryTimeoutMs: 2000,
    })
  }

  init(): Promise<void> {
    return this.#producer.init()
  }

  /** A `failure` is thrown inside the transaction, before or after its offsets are sent. */
  async copy(
    consumer: Consumer,
    records: SourceRecord[],
    deliveries: Delivery[],
    failure: Error | null,
  ): Promise<void> {
    const { world, dice, process, stop } = this.#instance
    const { history } = world
    const reader = this.#reader
    try {
      await this.#producer.transaction(async (transaction) => {
        void transaction.sendMany(deliveries.map((each) => ({ topic: OUTPUT_TOPIC, value: idOf(each) })))
        if (!world.healed && dice.chance(0.2)) await process.sleep(dice.pick([1, 40]))
        if (failure !== null && dice.chance(0.5)) throw failure
        // The stored commit has the time at which it was sent, so that is when the work has to be done.
        for (const delivery of deliveries) delivery.finished = history.now()
        await transaction.sendOffsets(consumer, records.map(positionAfter))
        reader.hasSentOffsets = true
        if (failure !== null) throw failure
      })
      for (const delivery of deliveries) reader.end(delivery, true)
      history.count('committed transaction')
    } catch (error) {
      const { code, outcomeUnknown } = error as KafkaError
      history.count(outcomeUnknown ? 'unanswered transaction' : 'aborted transaction')
      reader.note(`loses its transaction for ${deliveries.map(idOf).join(' ')}: ${messageOf(error)}`)
      for (const delivery of deliveries) {
        reader.end(delivery, false)
        if (!outcomeUnknown) delivery.finished = null
      }
      if (outcomeUnknown) reader.moved(deliveries)
      // A consumer that has not met a transaction yet repeats these records only at the next one, or in a new process.
      if (!reader.hasSentOffsets)
        void process.sleep(TIMES.faultsMs).then(() => reader.hasSentOffsets || stop.abort())
      if (code === 'PRODUCER_FENCED') stop.abort()
      throw error
    }
  }
}
