import { once } from 'node:events'
import {
  type BatchContext,
  giveUp,
  type HandlerContext,
  type KafkaError,
  type OutputContext,
  type PushConsumerOptions,
  retryAfter,
} from '@tidemark/client'
import { isPoison, tagOf } from '../contents.ts'
import { GROUP, OUTPUT_TOPIC, type PushProgram, TIMES } from '../scenario.ts'
import { type Delivery, idOf } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { Copier } from './copier.ts'
import { Reader, type SourceRecord, type Value } from './reader.ts'

export async function pushReader(instance: Instance, program: PushProgram): Promise<void> {
  const { world, client, dice, process, stop } = instance
  const { history, scenario } = world
  const { ordering, concurrency, handlerTimeoutMs, atMostOnce, whenExhausted, retryVia, exactlyOnce } =
    program
  const reader = new Reader(instance)
  const copiers = Array.from({ length: program.producers }, (_, index) => new Copier(instance, reader, index))

  function failure(delivery: Delivery): Error | null {
    const poison = isPoison(scenario, delivery.value)
    if (!poison && (world.healed || !dice.chance(scenario.failingHandlers))) return null
    history.count('failing handler')
    reader.note(`fails at ${idOf(delivery)}`)
    if (dice.chance(0.2)) return dice.chance(0.5) ? retryAfter(dice.int(0, 300)) : giveUp()
    return new Error('The handler failed')
  }

  /** Some handlers end once their signal is aborted, and others take no notice. */
  function work(workMs: number, { signal }: HandlerContext): Promise<unknown> {
    const sleeping = process.sleep(workMs)
    const heeds = workMs > 100 && dice.chance(0.5)
    return heeds ? Promise.race([sleeping, once(signal, 'abort')]) : sleeping
  }

  /** Copies the records in one transaction. The consumer has to see through an error that is caught or comes late. */
  async function handleInTransaction(records: SourceRecord[], context: HandlerContext): Promise<void> {
    const { signal } = context
    const deliveries = reader.deliver(records)
    // The consumer goes back to its last transaction without an event.
    const aborted = (): void => {
      if ((signal.reason as KafkaError).code !== 'HANDLER_TIMED_OUT') reader.moved(records)
    }
    signal.addEventListener('abort', aborted)
    const copy = (some: SourceRecord[], notes: Delivery[]): Promise<void> =>
      dice
        .pick(copiers)
        .copy(consumer, some, notes, notes.map(failure).find(Boolean) ?? null)
        .catch((error) => {
          // Before its first offsets a consumer cannot know that an abort concerns it, and starts on later records.
          const mayCatch = ordering === 'none' || reader.hasSentOffsets
          if (!mayCatch || dice.chance(0.7)) throw error
          history.count('abort caught in a handler')
        })
    const recordByRecord = dice.chance(0.3)
    try {
      await work(reader.workMs(), context)
      if (!recordByRecord) await copy(records, deliveries)
      else
        for (const [index, record] of records.entries())
          await copy([record], deliveries.slice(index, index + 1))
    } finally {
      signal.removeEventListener('abort', aborted)
      for (const delivery of deliveries) reader.end(delivery, false)
    }
    if (!world.healed && dice.chance(scenario.failingHandlers))
      throw new Error('The handler failed after its commit')
  }

  /** Handlers that take no time return no promise, which is another path through the consumer. */
  function handle(records: SourceRecord[], context: HandlerContext | BatchContext): unknown {
    if (copiers.length > 0) return handleInTransaction(records, context)
    const deliveries = reader.deliver(records)
    if (exactlyOnce)
      for (const delivery of deliveries)
        (context as HandlerContext & OutputContext).send({
          topic: OUTPUT_TOPIC,
          partition: 0,
          value: idOf(delivery),
        })
    const conclude = (): void => {
      const counts = !context.signal.aborted
      let error: Error | null = null
      const failedAt = deliveries.findIndex((delivery) => {
        error = failure(delivery)
        return error !== null
      })
      let done = failedAt < 0 ? deliveries.length : 0
      if (!exactlyOnce && 'succeeded' in context && dice.chance(0.6)) {
        done = failedAt < 0 ? dice.int(atMostOnce ? done : 1, done) : failedAt
        context.succeeded(done)
      }
      for (const [index, delivery] of deliveries.entries()) reader.end(delivery, counts && index < done)
      if (error !== null) throw error
    }
    const workMs = reader.workMs()
    return workMs === 0 ? conclude() : work(workMs, context).then(conclude)
  }

  const isWanted = ({ value }: SourceRecord): boolean => tagOf(String(value)) === 'wanted'
  const filters = {
    tags: ['wanted'],
    predicate: isWanted,
    'async predicate': (record: SourceRecord) =>
      process.sleep(dice.pick([0, 1, 30])).then(() => isWanted(record)),
  }
  const common = reader.options()
  const options: PushConsumerOptions<Buffer, Value> = {
    ...common,
    ...(exactlyOnce
      ? ({
          delivery: 'exactly-once',
          transactionalId: GROUP,
          transactionTimeoutMs: TIMES.transactionMs,
        } as object)
      : { autoCommit: copiers.length === 0 }),
    filter: program.filter === null ? undefined : filters[program.filter],
    ordering,
    concurrency,
    handlerTimeoutMs,
    ...(program.handler === 'onBatch'
      ? { onBatch: handle, maxBatchSize: dice.pick([3, 50]) }
      : { onRecord: (record, context) => handle([record], context) }),
    ...(program.cramped ? { maxUnfinishedRecords: 4, maxSpan: 10 } : {}),
    ...(atMostOnce
      ? { delivery: 'at-most-once' }
      : { retry: { via: retryVia, delaysMs: [20, 200], whenExhausted } }),
    on: {
      ...common.on,
      recordFailed: ({ record, action, error }) => {
        history.count(action === 'retry' ? `retried ${retryVia}` : `failure ends in ${action}`)
        if ((error as { code?: string }).code === 'HANDLER_TIMED_OUT') history.count('handler timed out')
        if (action === 'dead-letter' || (action === 'retry' && retryVia === 'topic'))
          history.copyOrders.push({ id: idOf(record), atMs: history.now().atMs })
        if (action !== 'skip') return
        reader.skip(record)
        const skipped = history.deliveries.findLast(
          (delivery) => delivery.process === process.name && idOf(delivery) === idOf(record),
        )
        if (skipped !== undefined && copiers.length === 0) skipped.finished ??= history.now()
      },
    },
  }
  if (options.retry && (retryVia === 'topic' || whenExhausted === 'dead-letter')) options.retry.partitions = 1

  await Promise.all(copiers.map((copier) => copier.init()))
  const consumer = await client.pushConsumer(options)
  reader.started(consumer)
  if (!stop.signal.aborted) await Promise.race([consumer.closed, once(stop.signal, 'abort')])
}
