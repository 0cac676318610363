import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { silentLogger } from '@tidemark/shared'
import { onTestFinished } from 'vitest'
import { range } from '../../../../packages/shared/src/testing/numbers.ts'
import { temporaryFolder } from '../../../../packages/shared/src/testing/temporary-folder.ts'
import { clientFor } from '../../../support/clients.ts'
import { uniqueName } from '../../../support/kafka/index.ts'

/** A fresh topic, group and folder, with ways to produce and consume. All of it ends with the test. */
export async function scene({ brokers }, partitions = 1) {
  const topic = uniqueName('orders')
  const groupId = uniqueName('billing')
  const directory = temporaryFolder()
  const warnings = []
  const logger = { ...silentLogger, warn: (_, message) => warnings.push(message) }
  const client = clientFor(brokers, { logger })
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
