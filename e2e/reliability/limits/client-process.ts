// A client with default limits. Each line of input names a task and a broker, and is answered with how it failed.
import { createInterface } from 'node:readline'
import { type Client, createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { peakRssMib, report } from './report.ts'

async function consume(client: Client): Promise<void> {
  const consumer = await client.pushConsumer({ groupId: 'g', topics: ['t'], onRecord() {} })
  await consumer.closed
}

/** Sends up to 2 GB and awaits none of it, with a new value each time as a real program has. */
async function flood(client: Client): Promise<void> {
  const producer = client.producer({ closeTimeoutMs: 0 })
  let failure: unknown
  const note = (error: unknown): void => {
    failure ??= error
  }
  for (let sent = 0; sent < 2_000_000; sent++) {
    producer.send({ topic: 't', value: Buffer.alloc(500, sent).toString('hex') }).catch(note)
    if (sent % 100 === 0) await new Promise(setImmediate)
    if (failure !== undefined) throw failure
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const [task, brokers = ''] = line.split(' ')
  const client = createClient({ brokers, logger: silentLogger })
  const error = await (task === 'flood' ? flood : consume)(client).catch((thrown: unknown) => thrown)
  // The flood leaves records unsent.
  await client.close().catch(() => undefined)
  const { code, message } = (error ?? {}) as { code?: string; message?: string }
  report({ code, message, peakRssMib: peakRssMib() })
}
