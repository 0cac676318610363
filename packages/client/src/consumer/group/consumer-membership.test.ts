import { expect, it } from 'vitest'
import { consume, world } from '../testing/world.ts'

it('delivers nothing once the coordinator may have fenced it for a late revocation', async () => {
  const w = await world({ topics: { t: 2 } })
  const options = { protocol: 'consumer', rebalanceTimeoutMs: 2000 } as const
  const unheard = { api: 'ConsumerGroupHeartbeat', clientId: 'late' }
  const onRevoked = () => void w.cluster.fault(unheard, { error: 'COORDINATOR_LOAD_IN_PROGRESS' })
  const late = consume(await w.start({ ...options, clientId: 'late', onRevoked }))
  const other = await w.start(options)
  const seen = consume(other)
  await w.until(() => other.assignment().length === 2)
  for (const partition of [0, 1]) await w.fill(1, partition)
  await w.clock.advance(2000)
  expect([late, seen.toSorted()]).toEqual([[], ['t-0@0', 't-1@0']])
})
