import { type Consumer, KafkaError, type Position, positionAfter } from '@tidemark/client'
import type { PullProgram } from '../scenario.ts'
import type { Delivery } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { Reader } from './reader.ts'

export async function pullReader(instance: Instance, { commit: style }: PullProgram): Promise<void> {
  const { world, client, dice, process, stop } = instance
  const reader = new Reader(instance)
  const autoCommit = style === 'auto' || style === 'iterator'
  /** Whether there is work that no commit is known to cover. */
  let uncommitted = false

  /** A failed commit only means repeats, so the program goes on. */
  async function commit(consumer: Consumer, positions?: Position[]): Promise<void> {
    try {
      await consumer.commitSync(positions)
      if (positions === undefined) uncommitted = false
    } catch (error) {
      if (!(error instanceof KafkaError)) throw error
      reader.note(`cannot commit: ${error.message}`)
    }
  }

  /** A callback that a crash leaves open would keep Node's promise hooks on, and slow every later seed. */
  function commitBeforeHandover(_: unknown, consumer: Consumer): Promise<void> {
    return Promise.race([
      consumer.commitSync(),
      new Promise<void>((resolve) => world.afterwards.push(resolve)),
    ])
  }

  async function work(delivery: Delivery): Promise<void> {
    const workMs = reader.workMs()
    if (workMs > 0) await process.sleep(workMs)
    reader.end(delivery, true)
    uncommitted = true
  }

  const consumer = await client.pullConsumer({
    ...reader.options(),
    autoCommit,
    maxPollIntervalMs: 2000,
    onRevoked: style === 'async' || style === 'on revoke' ? commitBeforeHandover : undefined,
  })
  instance.controls = { consumer, seek: () => reader.seek(consumer) }

  if (style === 'iterator') {
    let working = false
    stop.signal.addEventListener('abort', () => working || void consumer.close())
    if (stop.signal.aborted) return
    for await (const record of consumer) {
      working = true
      for (const delivery of reader.deliver([record])) await work(delivery)
      if (stop.signal.aborted) return commit(consumer)
      working = false
    }
    return
  }

  while (!stop.signal.aborted) {
    const records = await consumer.poll({ timeoutMs: 500, maxRecords: dice.pick([1, 4, 10]) })
    for (const delivery of reader.deliver(records)) {
      await work(delivery)
      if (style === 'each record') await commit(consumer, [positionAfter(delivery)])
    }
    if (style === 'async' && records.length > 0) consumer.commitAsync()
    // An idle poll commits too: a rewind or another member's late commit can leave the stored position behind.
    else if (records.length === 0 ? !autoCommit : style === 'each poll') await commit(consumer)
  }
  if (uncommitted) await commit(consumer)
}
