// Runs each job that it is sent, and answers with the seconds that it took.
import { setTimeout as sleep } from 'node:timers/promises'
import { type ConsumerRecord, createClient } from '@tidemark/client'

export interface Job {
  brokers: string
  topic: string
  groupId: string
  count: number
  kind: 'share' | 'serial'
  handlerMs: number
  concurrency?: number
}

async function run({ brokers, topic, groupId, count, kind, handlerMs, concurrency }: Job): Promise<number> {
  const client = createClient({ brokers })
  const seen = new Uint8Array(count)
  let startedAt: number | undefined
  let done = 0
  const seconds = await new Promise<number>((resolve, reject) => {
    const finish = (offset: bigint): void => {
      if (seen[Number(offset)] !== 0) reject(new Error(`Offset ${offset} came twice`))
      seen[Number(offset)] = 1
      if (++done === count) resolve((performance.now() - (startedAt as number)) / 1000)
    }
    const onRecord = ({ offset }: ConsumerRecord): unknown => {
      startedAt ??= performance.now()
      return handlerMs === 0 ? finish(offset) : sleep(handlerMs, offset).then(finish)
    }
    const options = { groupId, topics: [topic], onRecord }
    const starting =
      kind === 'share' ? client.shareConsumer({ ...options, concurrency }) : client.pushConsumer(options)
    starting.catch(reject)
  })
  await client.close()
  return seconds
}

process.on('message', async (job: Job) => process.send?.(await run(job)))
