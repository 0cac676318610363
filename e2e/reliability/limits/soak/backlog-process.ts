// Works through a backlog more slowly than it can be fetched.
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from '@tidemark/client'
import { MIB, peakRssMib, report } from '../report.ts'

export interface BacklogSettings {
  brokers: string[]
  topic: string
  records: number
  consumer: 'push' | 'pull'
  budgetMib: number
}

export interface BacklogReport {
  peakRssMib: number
  peakCountedMib: number
  seconds: number
}

const {
  brokers,
  topic,
  records,
  consumer: kind,
  budgetMib,
} = JSON.parse(process.argv[2] ?? '') as BacklogSettings
const client = createClient({ brokers })
const options = {
  groupId: `${topic}-${kind}-${budgetMib}`,
  topics: [topic],
  maxBufferedBytes: budgetMib * MIB,
}
const startMs = performance.now()
let handled = 0
let peakCounted = 0

async function onRecord(): Promise<void> {
  await sleep(10)
  handled++
}

const consumer =
  kind === 'push'
    ? await client.pushConsumer({ ...options, ordering: 'key', concurrency: 200, onRecord })
    : await client.pullConsumer(options)
while (handled < records) {
  if ('poll' in consumer) handled += (await consumer.poll({ maxRecords: 200 })).length
  await sleep(10)
  peakCounted = Math.max(peakCounted, consumer.metrics().bufferedBytes)
}
await client.close()
report({
  peakRssMib: peakRssMib(),
  peakCountedMib: Math.round(peakCounted / MIB),
  seconds: Math.round((performance.now() - startMs) / 1000),
} satisfies BacklogReport)
