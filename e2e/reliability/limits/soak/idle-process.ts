// A consumer with default settings and nothing to read. Nothing here ends the process but `close()`.
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from '@tidemark/client'
import { report } from '../report.ts'

export interface IdleSettings {
  brokers: string[]
  protocol: 'classic' | 'consumer'
  durationMs: number
}

const { brokers, protocol, durationMs } = JSON.parse(process.argv[2] ?? '') as IdleSettings
const client = createClient({ brokers })
const consumer = await client.pushConsumer({ groupId: protocol, protocol, topics: ['idle'], onRecord() {} })
await sleep(10_000)
report({})
const before = process.cpuUsage()
await sleep(durationMs)
const { user, system } = process.cpuUsage(before)
report({ cpuMs: Math.round((user + system) / 1000) })
await consumer.close()
