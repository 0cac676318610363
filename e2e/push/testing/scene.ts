import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { onTestFinished, vi } from 'vitest'
import { uniqueName } from '../../kafka/index.ts'

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 })
export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index)
export const ascending = (numbers) => numbers.toSorted((a, b) => a - b)

/** A fresh topic, group and folder, with ways to produce and consume. All of it ends with the test. */
export async function scene({ brokers }, partitions = 1) {
  const topic = uniqueName('orders')
  const groupId = uniqueName('billing')
  const directory = await mkdtemp(join(tmpdir(), 'tidemark-push-'))
  onTestFinished(() => rm(directory, { recursive: true, force: true }))
  const warnings = []
  const logger = { ...silentLogger, warn: (_, message) => warnings.push(message) }
  const client = createClient({ brokers, logger })
  onTestFinished(() => client.close())
  await client.admin.createTopics([{ topic, partitions }])
  const producer = client.producer()
  const common = { groupId, topics: [topic], commitIntervalMs: 50, fetchMaxWaitMs: 50 }

  return {
    client,
    producer,
    topic,
    groupId,
    directory,
    warnings,
    produce: (count) =>
      producer.sendMany(
        range(0, count).map((n) => ({ topic, partition: n % partitions, key: `k${n}`, value: `${n}` })),
      ),

    /** Starts a consumer here. `seen` has the offsets that reached its handler. */
    async consume({ onRecord, ...options } = {}) {
      const seen = []
      const consumer = await client.pushConsumer({
        ...common,
        ...options,
        onRecord(record, context) {
          seen.push(Number(record.offset))
          return onRecord?.(record, context)
        },
      })
      return Object.assign(consumer, { seen })
    },

    /** Starts a consumer in a process of its own. */
    spawnConsumer(options) {
      const script = fileURLToPath(new URL('consumer-process.ts', import.meta.url))
      const argument = JSON.stringify({ ...common, brokers, ...options })
      const child = spawn(process.execPath, ['--import', 'tsx', script, argument], {
        stdio: ['pipe', 'pipe', 'inherit'],
      })
      const exited = once(child, 'close')
      const state = {
        handled: [],
        committed: null,
        error: null,
        exited,
        kill: () => {
          child.kill('SIGKILL')
          return exited
        },
      }
      createInterface({ input: child.stdout }).on('line', (line) => {
        const { handled, ...rest } = JSON.parse(line)
        if (handled) state.handled.push(handled)
        Object.assign(state, rest)
      })
      onTestFinished(state.kill)
      return state
    },
  }
}
