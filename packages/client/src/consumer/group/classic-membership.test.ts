import { expect, it } from 'vitest'
import { consume, world } from '../testing/world.ts'

it('delivers nothing once the coordinator may have dropped it for a late join', async () => {
  const w = await world({ topics: { t: 2 } })
  const options = { protocol: 'classic', rebalanceTimeoutMs: 8000, heartbeatIntervalMs: 1000 } as const
  const member = await w.start({ ...options, clientId: 'late' })
  const late = consume(member)
  member.on('rebalancing', () => {
    for (const api of ['JoinGroup', 'Heartbeat'])
      w.cluster.fault({ api, clientId: 'late' }, { error: 'COORDINATOR_LOAD_IN_PROGRESS' })
  })
  const other = await w.start(options)
  const seen = consume(other)
  await w.until(() => other.assignment().length === 2)
  for (const partition of [0, 1]) await w.fill(1, partition)
  await w.clock.advance(2000)
  expect([late, seen.toSorted()]).toEqual([[], ['t-0@0', 't-1@0']])
})

it('hands a partition over only once a commit that was made during its revocation has arrived', async () => {
  const w = await world({ topics: { t: 2 } })
  const steps: string[] = []
  const options = { protocol: 'classic', autoCommit: false, heartbeatIntervalMs: 100 } as const
  const first = await w.start({
    ...options,
    onRevoked([place]) {
      const commit = () =>
        first.commitSync([{ ...place, nextOffset: 0n }]).then(
          () => 'stored',
          ({ code }) => code,
        )
      w.cluster.fault({ api: 'OffsetCommit', times: 2 }, { delayMs: 1000, when: 'before-apply' })
      void commit()
      w.clock.setTimer(100, async () => steps.push(await commit()))
    },
  })
  await w.start({ ...options, onAssigned: () => void steps.push('handed over') })
  await w.until(() => steps.length === 2)
  expect(steps).toEqual(['stored', 'handed over'])
})
