// The consumer that commit-styles.ts starts and that dies. It is not meant to be run by itself.
import { writeSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { type ConsumerRecord, createClient, positionAfter } from 'tidemark/client'

const [brokers = '', topic = '', groupId = '', style] = process.argv.slice(2)
const client = createClient({ brokers })
// With a partition assigned by hand, the successor need not wait for this member's session to expire.
const source = { groupId, partitions: [{ topic, partition: 0 }] }

async function onRecord({ offset }: ConsumerRecord): Promise<void> {
  await sleep(10)
  writeSync(1, `${offset}\n`)
  if (offset === 5n) process.kill(process.pid, 'SIGKILL')
}

if (style === 'auto') {
  await client.pushConsumer({ ...source, onRecord })
} else if (style === 'at-most-once') {
  await client.pushConsumer({ ...source, delivery: 'at-most-once', concurrency: 4, onRecord })
} else {
  const consumer = await client.pullConsumer({ ...source, autoCommit: false })
  for (;;) {
    for (const record of await consumer.poll({ maxRecords: 4 })) {
      await onRecord(record)
      if (style === 'sync-each-record') await consumer.commitSync([positionAfter(record)])
    }
    if (style === 'sync-each-poll') await consumer.commitSync()
    if (style === 'async-each-poll') consumer.commitAsync()
  }
}
