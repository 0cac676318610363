import { randomUUID } from 'node:crypto'
import { createClient, type PushConsumer, stickyAssignor } from '@tidemark/client'
import type { Driver, Place } from '../drivers/driver.ts'
import type { Sample } from '../meter.ts'
import { ageMs, sendSteadily } from './response-time.ts'

/** The watched member hears of a rebalance at once, and then waits this long for a slower one. */
const SLOW_HEARTBEAT_MS = 1000
const PARTITIONS_EACH = 2

/**
 * A third member joins while records flow on six partitions. Gives the longest that a record waited on
 * the partitions that the first member holds both before and after.
 */
export async function rebalance(_: Driver, job: Place & { eager: boolean }): Promise<Sample> {
  const { brokers, topic } = job
  const client = createClient({ brokers })
  const groupId = randomUUID()
  const longest = new Map<number, number>()
  const join = (heartbeatIntervalMs: number, watched = false): Promise<PushConsumer> =>
    client.pushConsumer({
      groupId,
      topics: [topic],
      heartbeatIntervalMs,
      assignors: job.eager ? [stickyAssignor()] : undefined,
      onRecord({ partition, value }) {
        if (watched) longest.set(partition, Math.max(longest.get(partition) ?? 0, ageMs(value as Buffer)))
      },
    })
  const held = (member: PushConsumer): number[] => member.assignment().map(({ partition }) => partition)
  const producer = client.producer()
  const flowUntil = (done: () => boolean): Promise<number> =>
    sendSteadily(
      (key, value) => producer.send({ topic, key, value }),
      () => !done(),
    )

  const first = await join(50, true)
  const second = await join(SLOW_HEARTBEAT_MS)
  await flowUntil(() => held(first).length === 3 && held(second).length === 3)
  const before = held(first)
  longest.clear()
  const startedAt = performance.now()
  let third: PushConsumer | undefined
  const joining = join(50).then((member) => {
    third = member
  })
  const settled = (): boolean =>
    [first, second, third].every((member) => member !== undefined && held(member).length === PARTITIONS_EACH)
  await Promise.all([joining, flowUntil(settled)])
  const ms = performance.now() - startedAt
  const stayed = held(first).filter((partition) => before.includes(partition))
  await flowUntil(() => first.metrics().lag === 0n && performance.now() > startedAt + ms + 100)
  await client.close()
  if (stayed.length === 0 || stayed.some((partition) => !longest.has(partition)))
    throw new Error('No partition both stayed and delivered records')
  return { ms, longestDelayMs: Math.max(...stayed.map((partition) => longest.get(partition) as number)) }
}
