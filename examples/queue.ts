// The queue model: workers in one group share a topic, and each job goes to one of them.
import { client, countdown, fresh, shutDown } from './brokers.ts'

const topic = fresh('jobs')
await client.admin.createTopics([{ topic, partitions: 4 }])

const jobs = countdown(8)
for (const worker of ['ann', 'bob']) {
  await client.pushConsumer({
    groupId: fresh('workers'),
    topics: [topic],
    ordering: 'none',
    heartbeatIntervalMs: 200, // a member learns of a newcomer from its heartbeat
    onRecord(record) {
      console.log(`${worker} does ${record.value}`)
      jobs.tick()
    },
  })
}

await client
  .producer()
  .sendMany([0, 1, 2, 3, 4, 5, 6, 7].map((n) => ({ topic, partition: n % 4, value: `job ${n}` })))
await jobs.done
await shutDown()
