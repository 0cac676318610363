import { KafkaError, type Position } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { memoryOffsetStore, positionAfter } from '../../index.ts'
import { consume, heard, offsets, world } from '../testing/world.ts'

const t0 = { topic: 't', partition: 0 }
const at = (nextOffset: bigint, more: Partial<Position> = {}) => [{ ...t0, nextOffset, ...more }]

async function manual(options = {}) {
  const w = await world({ nodes: 2, topics: { t: 2 } })
  await w.fill(100)
  const consumer = await w.start({ autoCommit: false, ...options })
  const results: (string | null)[] = []
  const done = (error: KafkaError | null) => void results.push(error?.code ?? null)
  return { w, consumer, results, done, sent: () => w.cluster.requests({ api: 'OffsetCommit' }).length }
}

describe('automatic commits', () => {
  it('cover only records after which the program came back, and are not repeated', async () => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start()
    await w.read(consumer, 4)
    await w.read(consumer, 3)
    await w.clock.advance(30_000)
    expect(w.committed()).toBe(4n)
    expect(w.cluster.requests({ api: 'OffsetCommit' })).toHaveLength(1)
    await w.read(consumer, 1)
    await w.run(consumer.close())
    expect(w.committed()).toBe(7n)
  })

  it('never undo the program’s own commit or its metadata', async () => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start()
    await w.read(consumer, 10)
    await w.run(consumer.commitSync(at(10n, { metadata: 'mine' })))
    await w.clock.advance(6000)
    await w.run(consumer.poll({ timeoutMs: 6000 }))
    expect(await w.run(consumer.committed())).toEqual(at(10n, { leaderEpoch: 0, metadata: 'mine' }))
  })

  it('still store the work that the program vouched for in a commit that was refused', async () => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start()
    await w.read(consumer, 4)
    await w.read(consumer, 6)
    await expect(w.run(consumer.commitSync(at(10n, { metadata: 'x'.repeat(5000) })))).rejects.toThrow(
      /metadata/,
    )
    await w.run(consumer.close())
    expect(w.committed()).toBe(10n)
  })

  it('never land on a recreated topic that the consumer has not yet noticed', async () => {
    const w = await world()
    await w.fill(2)
    const consumer = await w.start()
    await w.read(consumer, 2)
    consumer.pause()
    await w.run(consumer.poll())
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(5)
    await w.clock.run(consumer.close(), 1000)
    expect(offsets(await w.read(await w.start(), 1))).toEqual([0])
  })

  it('under KIP-848 wait for a recreated topic to be assigned anew', async () => {
    const slowly = { 'group.consumer.heartbeat.interval.ms': 10_000 }
    const w = await world({ config: slowly })
    await w.fill(2)
    const consumer = await w.start({
      protocol: 'consumer',
      heartbeatIntervalMs: 10_000,
      commitIntervalMs: 100,
    })
    const resets = heard(consumer, 'offsetReset')
    const seen = consume(consumer)
    await w.clock.advance(12_000)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(3)
    await w.clock.advance(30_000)
    expect(w.cluster.findings()).toEqual([])
    expect(seen.slice(2)).toEqual(['t-0@0', 't-0@1', 't-0@2'])
    expect(resets).toMatchObject([{ reason: 'topic-recreated', to: 0n }])
    expect(w.committed()).toBe(3n)
  })

  it('of a deleted topic neither hold up a handover nor fail those of another', async () => {
    const w = await world({ topics: { t: 1, u: 1 } })
    await w.fill(2)
    const consumer = await w.start({ topics: ['t', 'u'] })
    await w.read(consumer, 2)
    consumer.pause()
    await w.run(consumer.poll())
    await w.cluster.deleteTopic('u')
    await w.clock.run(consumer.close(), 1000)
    expect(w.committed()).toBe(2n)
  })

  it('report a failure and succeed at the next interval', async () => {
    const w = await world()
    await w.fill(3)
    const consumer = await w.start()
    const failed = heard(consumer, 'commitFailed')
    consume(consumer)
    w.cluster.fault({ api: 'OffsetCommit', times: 1 }, { error: 'COORDINATOR_LOAD_IN_PROGRESS' })
    await w.until(() => w.committed() === 3n)
    expect(failed).toMatchObject([{ error: { code: 'COORDINATOR_LOAD_IN_PROGRESS' } }])
  })

  it('are off with autoCommit: false, even on close', async () => {
    const { w, consumer, sent } = await manual()
    await w.read(consumer, 100)
    await w.run(consumer.poll({ timeoutMs: 20_000 }))
    await w.run(consumer.close())
    expect(sent()).toBe(0)
  })
})

describe('commitSync', () => {
  it('F4 stores the offset after the record, where another client resumes', async () => {
    const { w, consumer } = await manual()
    await w.run(consumer.commitSync((await w.read(consumer, 10)).map(positionAfter)))
    await w.run(consumer.close())
    expect(w.committed()).toBe(10n)
    expect(offsets(await w.read(await w.start(), 1))).toEqual([10])
  })

  it('CLIENT-02 with no argument covers what was handed over, not what was fetched', async () => {
    const { w, consumer } = await manual()
    await w.run(consumer[Symbol.asyncIterator]().next())
    await w.run(consumer.commitSync())
    expect([w.committed(0), w.committed(1)]).toEqual([1n, 0n])
  })

  it('CLIENT-11 follows a coordinator that moves and loads', async () => {
    const { w, consumer } = await manual()
    const group = w.cluster.group('g')
    await group.moveCoordinator(group.describe()?.coordinator === 1 ? 2 : 1, { loadingMs: 2000 })
    await w.run(consumer.commitSync(at(5n)))
    expect(w.committed()).toBe(5n)
  })

  it('says whether the outcome is unknown when it gives up', async () => {
    const { w, consumer } = await manual({ commitTimeoutMs: 2000 })
    const refusing = w.cluster.fault({ api: 'OffsetCommit' }, { error: 'COORDINATOR_LOAD_IN_PROGRESS' })
    await expect(w.run(consumer.commitSync(at(5n)))).rejects.toMatchObject({
      code: 'COORDINATOR_LOAD_IN_PROGRESS',
      outcomeUnknown: false,
    })
    refusing.remove()
    w.cluster.fault({ api: 'OffsetCommit' }, { disconnect: 'after-apply' })
    await expect(w.run(consumer.commitSync(at(6n)))).rejects.toMatchObject({ outcomeUnknown: true })
    expect(w.committed()).toBe(6n)
  })

  it.each(['ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID', 'REBALANCE_IN_PROGRESS'] as const)(
    'CLIENT-12 is not retried after %s, and the member rejoins',
    async (error) => {
      const { w, consumer, sent } = await manual()
      const joined = heard(consumer, 'joined')
      w.cluster.fault({ api: 'OffsetCommit', times: 1 }, { error })
      await expect(w.run(consumer.commitSync(at(5n)))).rejects.toMatchObject({ code: error })
      await w.until(() => joined.length === 1)
      expect(sent()).toBe(1)
    },
  )

  it('outlasts a stale member epoch while the partition stays', async () => {
    const { w, consumer } = await manual({ protocol: 'consumer' })
    w.cluster.fault({ api: 'OffsetCommit', times: 1 }, { error: 'STALE_MEMBER_EPOCH' })
    await w.run(consumer.commitSync(at(5n)))
    expect(w.committed()).toBe(5n)
  })

  it.each([
    [[{ topic: 't', partition: 2, nextOffset: 1n }], /t-2: it is not assigned/],
    [at(-1n), /bigint from 0/],
    [[{ ...t0, nextOffset: 1 }], /bigint from 0/],
    [[{ ...t0, offset: 1n }], /positionAfter/],
    [{ ...t0, nextOffset: 1n }, /must be an array/],
  ])('refuses bad positions without sending them (%#)', async (positions, message) => {
    const { w, consumer, sent } = await manual()
    await expect(w.run(consumer.commitSync(positions as never))).rejects.toThrow(message)
    expect(sent()).toBe(0)
  })

  it('warns of a commit that goes backwards', async () => {
    const { w, consumer } = await manual()
    const backwards = heard(consumer, 'committedBackwards')
    await w.run(consumer.commitSync(at(50n)))
    await w.run(consumer.commitSync(at(20n)))
    expect(backwards).toEqual([{ ...t0, from: 50n, to: 20n }])
    expect(w.logs).toEqual(['Group "g" committed t-0 backwards, from 50 to 20'])
  })

  it('is valid in onRevoked and not in onLost', async () => {
    const results: unknown[] = []
    const commit = (_: unknown, self: { commitSync(positions: Position[]): Promise<void> }) =>
      self.commitSync(at(7n)).then(
        () => results.push('stored'),
        (error) => results.push(error.code),
      )
    const { w, consumer } = await manual({ onRevoked: commit, onLost: commit })
    w.cluster.group('g').expireMember(consumer.groupMetadata().memberId as string)
    await w.until(() => results.length === 1 && consumer.assignment().length === 2)
    await w.run(consumer.close())
    expect([results, w.committed()]).toEqual([['NOT_ASSIGNED', 'stored'], 7n])
  })
})

describe('commitAsync', () => {
  it('F8 is never retried, so a newer commit stands', async () => {
    const { w, consumer, results, done, sent } = await manual()
    const fault = w.cluster.fault(
      { api: 'OffsetCommit', times: 1 },
      { error: 'REQUEST_TIMED_OUT', delayMs: 100 },
    )
    consumer.commitAsync(at(10n), done)
    await w.run(fault.reached)
    consumer.commitAsync(at(20n), done)
    await w.clock.advance(60_000)
    expect([results, w.committed(), sent()]).toEqual([['REQUEST_TIMED_OUT', null], 20n, 2])
  })

  it('CLIENT-10 merges while one is in flight, and settles in order before a later commitSync', async () => {
    const { w, consumer, results, done, sent } = await manual()
    const hold = w.cluster.hold({ api: 'OffsetCommit' })
    consumer.commitAsync(at(1n), done)
    await w.run(hold.reached)
    for (const offset of range(2, 50)) consumer.commitAsync(at(BigInt(offset)), done)
    const last = consumer.commitSync([])
    hold.release()
    await w.run(last)
    expect([results, w.committed(), sent()]).toEqual([Array(49).fill(null), 49n, 2])
  })

  it('is not overwritten by the retry of an earlier commitSync', async () => {
    const { w, consumer } = await manual()
    const fault = w.cluster.fault({ api: 'OffsetCommit', times: 1 }, { error: 'REQUEST_TIMED_OUT' })
    const earlier = consumer.commitSync(at(10n))
    await w.run(fault.reached)
    consumer.commitAsync(at(20n))
    await w.run(earlier)
    await w.clock.advance(5000)
    expect(w.committed()).toBe(20n)
  })

  it('is not failed by a later commit that it was merged with', async () => {
    const { w, consumer, results, done } = await manual()
    consumer.commitAsync(at(10n), done)
    consumer.commitAsync(at(20n, { metadata: 'x'.repeat(5000) }), done)
    await w.until(() => results.length === 2)
    expect([results, w.committed()]).toEqual([['OFFSET_METADATA_TOO_LARGE', null], 10n])
  })

  it('is waited for by close, and fails afterwards', async () => {
    const { w, consumer, results, done } = await manual()
    consumer.commitAsync(at(10n), done)
    await w.run(consumer.close())
    consumer.commitAsync(at(11n), done)
    await w.until(() => results.length === 2)
    expect([results, w.committed()]).toEqual([[null, 'CLOSED'], 10n])
  })
})

describe('without membership', () => {
  it('hand-assigned partitions commit as a non-member', async () => {
    const w = await world({ topics: { t: 2 } })
    await w.fill(3, 1)
    const consumer = await w.start({ partitions: [{ topic: 't', partition: 1 }] })
    await w.read(consumer, 3)
    await w.run(consumer.commitSync())
    expect([w.committed(0), w.committed(1)]).toEqual([null, 3n])
    expect(w.cluster.requests({ api: 'JoinGroup' })).toEqual([])
    expect(consumer.groupMetadata()).toEqual({
      groupId: 'g',
      memberId: null,
      generation: null,
      instanceId: null,
    })
    await w.start()
    await expect(w.run(consumer.commitSync())).rejects.toThrow(/the group has members/)
  })

  it('every broadcast instance gets everything, and resumes from its own store', async () => {
    const w = await world({ topics: { t: 2 } })
    await w.fill(2, 0)
    await w.fill(2, 1)
    const offsetStore = memoryOffsetStore()
    const first = await w.start({ mode: 'broadcast', offsetStore })
    const seen = [
      consume(first),
      consume(await w.start({ mode: 'broadcast', offsetStore: memoryOffsetStore() })),
    ]
    await w.until(() => seen.every(({ length }) => length === 4))
    await w.run(first.close())
    await w.fill(1, 0)
    expect(offsets(await w.read(await w.start({ mode: 'broadcast', offsetStore }), 1))).toEqual([2])
    expect(w.cluster.requests({ groupId: 'g' })).toEqual([])
  })

  it('broadcast notices new partitions and a recreated topic while running', async () => {
    const w = await world()
    await w.fill(2)
    const consumer = await w.start({ mode: 'broadcast', offsetStore: memoryOffsetStore() })
    const resets = heard(consumer, 'offsetReset')
    const seen = consume(consumer)
    await w.until(() => seen.length === 2)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 2)
    await w.fill(3, 0)
    await w.fill(1, 1)
    await w.clock.advance(10_000)
    expect(seen.slice(2).sort()).toEqual(['t-0@0', 't-0@1', 't-0@2', 't-1@0'])
    expect(resets).toContainEqual({ ...t0, reason: 'topic-recreated', from: 2n, to: 0n })
    expect(await w.run(consumer.committed([t0]))).toMatchObject([{ nextOffset: 3n }])
  })
})

describe('a custom offset store', () => {
  const store = (overrides: object) => ({
    open: () => ({ load: () => [], save: () => undefined, ...overrides }),
  })

  it('that cannot load fails creation, and is closed', async () => {
    const w = await world()
    let closed = false
    const load = () => Promise.reject(new Error('disk on fire'))
    const offsetStore = store({ load, close: () => (closed = true) })
    await expect(w.start({ offsetStore })).rejects.toMatchObject({ code: 'OFFSET_STORE_FAILED' })
    expect(closed).toBe(true)
    await expect(w.start({ offsetStore: store({ load: () => [{ ...t0, nextOffset: 5 }] }) })).rejects.toThrow(
      /bigint/,
    )
  })

  it('is retried by commitSync when it says so', async () => {
    let saves = 0
    const save = () => {
      if (++saves < 3) throw new KafkaError('OFFSET_STORE_FAILED', 'busy', { retriable: true })
    }
    const { w, consumer, sent } = await manual({ offsetStore: store({ save }) })
    await w.run(consumer.commitSync(at(1n)))
    expect([saves, sent()]).toEqual([3, 0])
  })
})
