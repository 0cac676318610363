import { type Consumer, positionAfter } from '@tidemark/client'
import type { PullProgram } from '../scenario.ts'
import type { Delivery } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { Reader, type SourceRecord } from './reader.ts'

export async function pullReader(instance: Instance, { commit: style }: PullProgram): Promise<void> {
  const { world, client, dice, process, stop } = instance
  const reader = new Reader(instance)
  const autoCommit = style === 'auto' || style === 'iterator'
  /** Whether there is work that no commit is known to cover. */
  let uncommitted = false

  async function commit(consumer: Consumer): Promise<void> {
    if (await reader.commit(consumer)) uncommitted = false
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
    maxPollIntervalMs: dice.pick([2000, 20_000]),
    onRevoked: style === 'async' || style === 'on revoke' ? commitBeforeHandover : undefined,
  })
  reader.started(consumer)

  if (style === 'iterator') {
    let working = false
    stop.signal.addEventListener('abort', () => working || void consumer.close())
    while (!stop.signal.aborted) {
      try {
        for await (const record of consumer) {
          working = true
          for (const delivery of reader.deliver([record])) await work(delivery)
          if (stop.signal.aborted) return await commit(consumer)
          working = false
        }
      } catch (error) {
        await reader.undecoded(error)
      }
    }
    return
  }

  while (!stop.signal.aborted) {
    const records = await reader.poll(consumer, dice.pick([1, 4, 10]))
    for (const [index, delivery] of reader.deliver(records).entries()) {
      await work(delivery)
      // The notes of a delivery give a position that names no log.
      const done = dice.chance(0.5) ? delivery : (records[index] as SourceRecord)
      if (style === 'each record') await reader.commit(consumer, [positionAfter(done)])
    }
    if (style === 'async' && records.length > 0) consumer.commitAsync()
    // An idle poll commits too: a rewind or another member's late commit can leave the stored position behind.
    else if (records.length === 0 ? !autoCommit : style === 'each poll') await commit(consumer)
  }
  if (uncommitted) await commit(consumer)
}
