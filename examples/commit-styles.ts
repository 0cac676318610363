// Kills a consumer of each commit style just after record 5 of 10, and shows what is repeated or lost.
import { fork } from 'node:child_process'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { brokers, client, fresh, shutDown } from './brokers.ts'

const STYLES = ['auto', 'sync-each-record', 'sync-each-poll', 'async-each-poll', 'at-most-once']
const all = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
const topic = fresh('numbers')
await client.admin.createTopics([{ topic, partitions: 1 }])
await client.producer().sendMany(all.map((n) => ({ topic, value: `${n}` })))

for (const style of STYLES) {
  const groupId = fresh(style)
  const child = fork(new URL('commit-styles-victim.ts', import.meta.url), [brokers, topic, groupId, style], {
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  })
  const handled = (await text(child.stdout as Readable)).split('\n').filter(Boolean).map(Number)
  if (!handled.includes(5)) throw new Error(`The ${style} consumer ended before record 5`)

  const successor = await client.pullConsumer({ groupId, partitions: [{ topic, partition: 0 }] })
  while (!handled.includes(9)) handled.push(...(await successor.poll()).map(({ offset }) => Number(offset)))
  await successor.close()

  const repeated = all.filter((n) => handled.indexOf(n) !== handled.lastIndexOf(n))
  const lost = all.filter((n) => !handled.includes(n))
  console.log(`${style}: repeated [${repeated}], lost [${lost}]`)
}
await shutDown()
