// Fills the source topics while the faults last, and notes what it was told about each record.
import type { KafkaError, ProducerRecord, RecordSink } from '@tidemark/client'
import { tagOf } from '../contents.ts'
import { TIMES, TOPIC } from '../scenario.ts'
import type { Send } from '../world/history.ts'
import type { Instance } from '../world/service.ts'

export async function writer(instance: Instance): Promise<void> {
  const { world, client, dice, process, stop } = instance
  const { scenario, history } = world
  const options = {
    compression: scenario.compression,
    deliveryTimeoutMs: dice.pick([1000, 4000, 20_000]),
    maxBatchBytes: dice.pick([100, 16_000]),
    lingerMs: dice.pick([0, 20]),
  }
  let serial = 0

  function burst(sink: RecordSink, told: (send: Send, error: KafkaError | null) => void): Send[] {
    const topics = world.archive.sources()
    return Array.from({ length: dice.int(1, 9) }, () => {
      const value = `${process.name}/${serial++}`
      const send: Send = { value, process: process.name, fate: 'pending', place: null }
      const topic = topics.length > 0 ? dice.pick(topics) : TOPIC
      const key = `k${dice.int(0, dice.pick([3, 40]))}`
      const record: ProducerRecord = { topic, key, value, headers: { tag: tagOf(value) } }
      history.sends.push(send)
      sink.send(record).then(
        (receipt) => {
          send.place = receipt
          told(send, null)
        },
        (error) => told(send, error),
      )
      return send
    })
  }

  function settle(send: Send, error: KafkaError | null): void {
    send.fate = error === null ? 'acknowledged' : error.outcomeUnknown ? 'unknown' : 'refused'
    history.count(`send ${send.fate}`)
    const where =
      send.place === null ? '' : ` at ${send.place.topic}-${send.place.partition}@${send.place.offset}`
    history.note(process.name, `${send.value} ${send.fate}${where} ${error?.message ?? ''}`)
  }

  if (scenario.writer === 'idempotent') {
    const producer = client.producer(options)
    while (!stop.signal.aborted) {
      burst(producer, settle)
      await process.sleep(dice.pick([1, 100, 300, 600]))
    }
    return producer.flush()
  }

  const transactional = { transactionalId: 'writer', transactionTimeoutMs: TIMES.transactionMs }
  const producer = client.transactionalProducer({ ...options, ...transactional })
  while (!stop.signal.aborted) {
    const transaction = await producer.begin()
    const sends = burst(transaction, () => undefined)
    await process.sleep(dice.pick([0, 30, 100]))
    if (dice.chance(0.25)) {
      for (const send of sends) send.fate = 'refused'
      history.count('aborted transaction')
      await transaction.abort()
    } else {
      const error = await transaction.commit().then(
        () => null,
        (thrown: KafkaError) => thrown,
      )
      for (const send of sends) settle(send, error)
    }
    await process.sleep(dice.pick([1, 200, 500]))
  }
}
