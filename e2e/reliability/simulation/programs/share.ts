// A member of a share group, with a handler or with a loop that acknowledges.
import { giveUp, type HandlerContext, retryAfter, type ShareOptions } from '@tidemark/client'
import { isLethal, isPoison } from '../contents.ts'
import { GROUP, SHARE_RETRIES_MS, type ShareProgram, TIMES, TOPIC } from '../scenario.ts'
import { idOf } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { tapShareRequests } from '../world/share-tap.ts'
import { Reader, type SourceRecord, type Value } from './reader.ts'
import { textSerde } from './serde.ts'

const LOOK_EVERY_MS = 200

export async function shareReader(instance: Instance, program: ShareProgram): Promise<void> {
  const { client, stop } = instance
  const reader = new Reader(instance)
  const options = optionsOf(instance, program, reader)
  const handle = handlerOf(instance, reader)
  tapShareRequests(instance)
  if (program.form === 'handler') {
    const consumer = await client.shareConsumer({
      ...options,
      concurrency: program.concurrency,
      onRecord: handle,
    })
    instance.controls = { consumer, seek: () => undefined }
    stop.signal.addEventListener('abort', () => void consumer.close())
    if (stop.signal.aborted) await consumer.close()
    return consumer.closed
  }
  const consumer = await client.sharePullConsumer(options)
  instance.controls = { consumer, seek: () => undefined }
  while (!stop.signal.aborted) {
    const deliveries = await consumer.poll({ maxRecords: program.concurrency, timeoutMs: 500 })
    await Promise.all(
      deliveries.map((delivery) => handle(delivery.record, delivery).then(delivery.accept, delivery.release)),
    )
    if (instance.dice.chance(0.3))
      await consumer.flush().catch(() => instance.world.history.count('flush refused'))
  }
}

function optionsOf(instance: Instance, program: ShareProgram, reader: Reader): ShareOptions<Buffer, Value> {
  const { scenario, history } = instance.world
  return {
    groupId: GROUP,
    topics: [scenario.pattern ? /^in\d?$/ : TOPIC],
    value: textSerde(instance),
    maxBufferedBytes: scenario.maxBufferedBytes,
    handlerTimeoutMs: program.handlerTimeoutMs,
    retry: {
      delaysMs: SHARE_RETRIES_MS,
      whenExhausted: program.whenExhausted,
      ...(program.form === 'handler' && { outageMs: 2000 }),
    },
    drainTimeoutMs: scenario.clean ? TIMES.lockMs * 4 : TIMES.drainMs,
    fetchMaxWaitMs: TIMES.fetchWaitMs / 2,
    stallTimeoutMs: TIMES.stallMs,
    signal: instance.stop.signal,
    on: {
      recordFailed({ record, action, error }): void {
        history.count(`share failure ends in ${action}`)
        if ((error as { code?: string }).code === 'DELIVERIES_EXHAUSTED') history.count('deliveries used up')
        if (action === 'skip') reader.skip(record)
      },
      lockLost: () => history.count('lock lost'),
      acknowledgeFailed: () => history.count('acknowledgement failed'),
    },
  }
}

function handlerOf(
  instance: Instance,
  reader: Reader,
): (record: SourceRecord, context: HandlerContext) => Promise<void> {
  const { world, dice, process } = instance
  const { scenario, history } = world
  return async (record, context) => {
    const [delivery] = reader.deliver([record])
    if (delivery === undefined) return
    history.attempts.push({ id: idOf(delivery), process: process.name, attempt: context.attempt })
    if (isLethal(scenario, delivery.value)) {
      history.count('record kills its process')
      instance.crash()
      await process.sleep(0)
    }
    const outlastsLock = !world.healed && dice.chance(scenario.slowHandlers / 2)
    if (outlastsLock) history.count('handler outlasts its lock')
    await work(
      instance,
      record,
      context,
      outlastsLock ? dice.int(TIMES.lockMs, TIMES.lockMs * 3) : reader.workMs(),
    )
    const fails =
      isPoison(scenario, delivery.value) || (!world.healed && dice.chance(scenario.failingHandlers))
    reader.end(delivery, !fails && !context.signal.aborted)
    if (fails) throw dice.pick([new Error('No'), new Error('No'), retryAfter(700), giveUp()])
  }
}

/** Takes its time, and meanwhile compares its signal with what the broker says of its lock. */
async function work(
  { world, process }: Instance,
  { topic, partition, offset }: SourceRecord,
  { signal, attempt }: HandlerContext,
  durationMs: number,
): Promise<void> {
  const { cluster, history, archive, runtime } = world
  let unlockedAtMs = Number.POSITIVE_INFINITY
  for (let leftMs = durationMs; leftMs > 0; leftMs -= LOOK_EVERY_MS) {
    const sleptAtMs = runtime.clock.monotonic()
    await process.sleep(Math.min(leftMs, LOOK_EVERY_MS))
    if (signal.aborted || leftMs <= LOOK_EVERY_MS) continue
    const exists = archive.topicId(topic) !== null && partition < cluster.topic(topic).partitions.length
    const found = exists
      ? cluster
          .group(GROUP)
          .deliveries(topic, partition)
          .find((each) => each.offset === offset)
      : null
    const nowMs = runtime.clock.monotonic()
    // Kafka goes on confirming the renewal of a record that has left the log.
    if (found === undefined || (found?.state === 'acquired' && found.deliveryCount === attempt))
      unlockedAtMs = Infinity
    else if (found?.state !== 'archived') unlockedAtMs = Math.min(unlockedAtMs, nowMs)
    // Just after a stall, the consumer's own timers may not have had their turn.
    const wasStalled = nowMs - sleptAtMs > LOOK_EVERY_MS + 1
    if (!wasStalled && nowMs - unlockedAtMs > TIMES.lockMs + LOOK_EVERY_MS)
      history.unheardLosses.push(`${process.name} works on ${topic}-${partition}@${offset}`)
  }
}
