// A push consumer for tests to kill. It prints a line of JSON for each record and commit.
import { writeSync } from 'node:fs'
import { createClient, fileOffsetStore, type KafkaError } from '@tidemark/client'

const { brokers, store, hangAt, blockOnceMs = 0, ...options } = JSON.parse(process.argv[2] as string)
const say = (event: object): void => void process.stdout.write(`${JSON.stringify(event)}\n`)
// Without its parent, nobody would ever end this process.
process.stdin.on('end', () => process.exit(1)).resume()
let blockMs = blockOnceMs

try {
  const consumer = await createClient({ brokers }).pushConsumer({
    ...options,
    offsetStore: store && fileOffsetStore(store),
    onLost: () => say({ handled: 'lost' }),
    onRecord({ partition, offset }) {
      if (blockMs > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs)
      blockMs = 0
      if (Number(offset) === hangAt) return new Promise(() => undefined)
      return say({ handled: `${partition}:${offset}` })
    },
  })
  consumer.on('committed', () => {
    say({ committed: consumer.progress().map(({ committed }) => Number(committed)) })
  })
  await consumer.closed
} catch (error) {
  writeSync(1, `${JSON.stringify({ error: (error as KafkaError).message })}\n`)
  process.exit(1)
}
