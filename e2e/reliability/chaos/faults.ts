// Two streams of faults run side by side. One broker is down at a time, which is what replication allows.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Admin } from '@tidemark/client'
import type { Random } from '@tidemark/shared'
import type { KafkaCluster } from '../../support/kafka/cluster.ts'
import { waitUntil } from '../../support/kafka/readiness.ts'
import type { ConsumerSlot } from './consumer-slot.ts'
import { SESSION_TIMEOUT_MS } from './workload.ts'

export interface FaultPlan {
  readonly random: Random
  /** Whether more faults are needed. */
  wanted(): boolean
  began(kind: string, target: string): void
}

const between = (random: Random, least: number, most: number): number =>
  least + random.next() * (most - least)

export async function harmBrokers(kafka: KafkaCluster, admin: Admin, plan: FaultPlan): Promise<void> {
  for (let round = 0; plan.wanted(); round++) {
    // Three nodes and two kinds of fault: each pair comes up once in six rounds.
    const node = kafka.node(1 + (round % 3))
    const downMs = between(plan.random, 5000, 9000)
    if (round % 2 === 0) {
      plan.began('broker SIGKILL', `node ${node.id}`)
      await node.kill()
      await sleep(downMs - 4000)
      await node.start()
    } else {
      plan.began('broker SIGSTOP', `node ${node.id}`)
      await node.pause()
      await sleep(downMs)
      await node.resume()
    }
    await sleep(2000)
    await waitUntil('every replica to catch up', () => fullyReplicated(admin))
  }
}

export async function harmConsumers(slots: readonly ConsumerSlot[], plan: FaultPlan): Promise<void> {
  for (let round = 0; plan.wanted(); round++) {
    const index = round % slots.length
    const slot = slots[index] as ConsumerSlot
    if (round % 2 === 0) {
      plan.began('consumer SIGKILL', `process ${index + 1}`)
      await slot.end('SIGKILL')
      slot.start()
    } else {
      // Most freezes outlast the session, so that the process wakes with work that is no longer its own.
      plan.began('consumer SIGSTOP', `process ${index + 1}`)
      slot.signal('SIGSTOP')
      await sleep(between(plan.random, 0.5, 2) * SESSION_TIMEOUT_MS)
      slot.signal('SIGCONT')
    }
    await sleep(between(plan.random, 6000, 14_000))
  }
}

async function fullyReplicated(admin: Admin): Promise<boolean> {
  const topics = await admin.describeTopics([
    ...(await admin.listTopics()),
    '__consumer_offsets',
    '__transaction_state',
  ])
  return topics.every(({ partitions }) =>
    partitions.every(({ replicas, inSyncReplicas }) => inSyncReplicas.length === replicas.length),
  )
}
