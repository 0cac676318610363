// Copies one topic to another in transactions, and prints each step so that a test can kill it there.
import { createClient, positionAfter } from '@tidemark/client'

const [brokers, input, output, id] = process.argv.slice(2) as [string, string, string, string]
// A parent that dies closes this pipe.
process.stdin.on('end', () => process.exit(1)).resume()

const client = createClient({ brokers })
const producer = client.transactionalProducer({ transactionalId: id })
await producer.init()
const consumer = await client.pullConsumer({
  groupId: id,
  instanceId: id,
  topics: [input],
  autoCommit: false,
})
for (;;) {
  const records = await consumer.poll({ maxRecords: 10 })
  if (records.length === 0) continue
  await producer.transaction(async (tx) => {
    const sending = tx.sendMany(records.map(({ key, value }) => ({ topic: output, key, value })))
    console.log('sending')
    await sending
    console.log('sent')
    await tx.sendOffsets(consumer, records.map(positionAfter))
    console.log('committing')
  })
  console.log('committed')
}
