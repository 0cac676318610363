// One member of the share group. Arguments: brokers, its ledger file and its number.
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from '@tidemark/client'
import { openLedger } from '../chaos/ledger.ts'
import { GROUP, isPoison, TOPIC } from './workload.ts'

const [brokers = '', ledger = '', member = ''] = process.argv.slice(2)
const append = openLedger(ledger)
const quiet = (): void => undefined
const logger = {
  debug: quiet,
  info: quiet,
  warn: quiet,
  error: (_: object, message: string) => console.error(message),
}
const client = createClient({ brokers, logger })
process.once('SIGTERM', () => void client.close())
await client
  .shareConsumer({
    groupId: GROUP,
    topics: [TOPIC],
    concurrency: 4,
    async onRecord({ value, offset }, { signal }) {
      const id = Number(value)
      await sleep(20, undefined, { signal })
      if (isPoison(id)) throw new Error('This record never succeeds')
      // A ledger's partition field is free here, since there is only one.
      append([{ id, partition: Number(member), offset: Number(offset) }])
    },
  })
  .catch((error) => error.code === 'CLOSED' || Promise.reject(error))
