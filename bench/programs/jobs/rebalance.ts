import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { createClient, type PushConsumer, type PushConsumerOptions, stickyAssignor } from '@tidemark/client'
import type { Driver, Place } from '../drivers/driver.ts'
import type { Sample } from '../meter.ts'
import { ageMs, sendSteadily } from './latency.ts'

/** The second member takes this long to give up a partition, and the group waits for it. */
const SLOW_REVOCATION_MS = 1000
const PARTITIONS_EACH = 2
const WARM_UP_MS = 300

/**
 * A third member joins while records flow on six partitions. Gives the longest that a record waited on
 * the partitions that the first member holds both before and after.
 */
export async function rebalance(_: Driver, job: Place & { eager: boolean }): Promise<Sample> {
  const { brokers, topic } = job
  const client = createClient({ brokers })
  const groupId = randomUUID()
  const longest = new Map<number, number>()
  const join = (options: Pick<PushConsumerOptions, 'onRecord' | 'onRevoked'>): Promise<PushConsumer> =>
    client.pushConsumer({
      groupId,
      topics: [topic],
      heartbeatIntervalMs: 50,
      assignors: job.eager ? [stickyAssignor()] : undefined,
      onRecord() {},
      ...options,
    })
  const held = (member: PushConsumer): number[] => member.assignment().map(({ partition }) => partition)
  const producer = client.producer()
  const flowUntil = (done: () => boolean): Promise<number> =>
    sendSteadily(
      (key, value) => producer.send({ topic, key, value }),
      () => !done(),
    )

  let slowRevocations = 0
  const first = await join({
    onRecord: ({ partition, value }) =>
      longest.set(partition, Math.max(longest.get(partition) ?? 0, ageMs(value as Buffer))),
  })
  const second = await join({ onRevoked: () => slowRevocations-- > 0 && setTimeout(SLOW_REVOCATION_MS) })
  await flowUntil(() => held(first).length === 3 && held(second).length === 3)
  const warmUntil = performance.now() + WARM_UP_MS
  await flowUntil(() => performance.now() > warmUntil)
  slowRevocations = 1
  const before = held(first)
  longest.clear()
  const startedAt = performance.now()
  let third: PushConsumer | undefined
  const joining = join({}).then((member) => {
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
