// A member whose handler blocks the event loop at its first record. It prints what happens to it.
import { createClient } from '@tidemark/client'

const { brokers, tls, sasl, token, blockMs, ...options } = JSON.parse(process.argv[2] as string)
const quiet = (): void => undefined
const client = createClient({
  brokers,
  tls,
  sasl: token === undefined ? sasl : { mechanism: 'OAUTHBEARER', token: () => token },
  logger: { debug: quiet, info: quiet, warn: quiet, error: quiet },
})
let blocked = false
const consumer = await client.pushConsumer({
  ...options,
  commitIntervalMs: 100,
  on: { lost: ({ error }: { error: Error }) => console.log(`lost: ${error.message}`) },
  onRecord({ value }) {
    console.log(`handling ${value}`)
    if (!blocked) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs)
    blocked = true
    if (`${value}` === 'last') void consumer.close()
  },
})
await consumer.closed
await client.close()
