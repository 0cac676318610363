import { once } from 'node:events'
import {
  type BatchContext,
  type ConsumerRecord,
  giveUp,
  type HandlerContext,
  type PushConsumerOptions,
  retryAfter,
} from '@tidemark/client'
import type { PushProgram } from '../scenario.ts'
import { type Delivery, idOf } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { Reader } from './reader.ts'

export async function pushReader(instance: Instance, program: PushProgram): Promise<void> {
  const { world, client, dice, process, stop } = instance
  const { history, scenario } = world
  const { ordering, concurrency, handlerTimeoutMs, atMostOnce, whenExhausted, retryVia } = program
  const reader = new Reader(instance)

  function failure(delivery: Delivery): Error | null {
    // A few records can never be handled, unless that would stop the consumer for good.
    const poison =
      scenario.failingHandlers > 0 && whenExhausted !== 'stop' && /[37]7$|\/7$/.test(delivery.value)
    if (!poison && (world.healed || !dice.chance(scenario.failingHandlers))) return null
    history.count('failing handler')
    reader.note(`fails at ${idOf(delivery)}`)
    if (dice.chance(0.2)) return dice.chance(0.5) ? retryAfter(dice.int(0, 300)) : giveUp()
    return new Error('The handler failed')
  }

  /** Handlers that take no time return no promise, which is another path through the consumer. */
  function handle(records: ConsumerRecord[], context: HandlerContext | BatchContext): unknown {
    const deliveries = reader.deliver(records)
    const conclude = (): void => {
      const counts = !context.signal.aborted
      let error: Error | null = null
      const failedAt = deliveries.findIndex((delivery) => {
        error = failure(delivery)
        return error !== null
      })
      let done = failedAt < 0 ? deliveries.length : 0
      if ('succeeded' in context && dice.chance(0.6)) {
        done = failedAt < 0 ? dice.int(atMostOnce ? done : 1, done) : failedAt
        context.succeeded(done)
      }
      for (const [index, delivery] of deliveries.entries()) reader.end(delivery, counts && index < done)
      if (error !== null) throw error
    }
    const workMs = reader.workMs()
    return workMs === 0 ? conclude() : process.sleep(workMs).then(conclude)
  }

  const common = reader.options()
  const options: PushConsumerOptions = {
    ...common,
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
        if (action !== 'skip') return
        const skipped = history.deliveries.findLast(
          (delivery) => delivery.process === process.name && idOf(delivery) === idOf(record),
        )
        if (skipped !== undefined) skipped.finished ??= history.now()
      },
    },
  }
  if (options.retry && (retryVia === 'topic' || whenExhausted === 'dead-letter')) options.retry.partitions = 1

  const consumer = await client.pushConsumer(options)
  instance.controls = { consumer, seek: () => reader.seek(consumer) }
  if (!stop.signal.aborted) await Promise.race([consumer.closed, once(stop.signal, 'abort')])
}
