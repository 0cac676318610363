import { describe, expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { consume, heard, offsets, world } from '../testing/world.ts'

const t0 = { topic: 't', partition: 0 }

async function committedAt(nextOffset: bigint, nodes = 1) {
  const w = await world({ nodes })
  await w.cluster.append(
    't',
    range(0, 100).map((index) => ({ value: 'x', timestampMs: w.clock.now() + index })),
    { recordsPerBatch: 10 },
  )
  const consumer = await w.start({ autoCommit: false })
  await w.run(consumer.commitSync([{ ...t0, nextOffset }]))
  await w.run(consumer.close())
  return w
}

describe('the start', () => {
  it.each(['STALE_MEMBER_EPOCH', 'COORDINATOR_LOAD_IN_PROGRESS', 'UNSTABLE_OFFSET_COMMIT'] as const)(
    'F1 is the committed offset although the look-up first fails with %s',
    async (error) => {
      const w = await committedAt(10n)
      const fault = w.cluster.fault({ api: 'OffsetFetch', times: 3 }, { error })
      const consumer = await w.start({ protocol: 'consumer', startFrom: 'latest' })
      expect(offsets(await w.read(consumer, 1))).toEqual([10])
      expect(fault.hits).toBe(3)
    },
  )

  it('is never guessed when the look-up keeps failing', async () => {
    const w = await committedAt(10n)
    w.cluster.fault({ api: 'OffsetFetch' }, { error: 'COORDINATOR_LOAD_IN_PROGRESS' })
    await expect(w.start({ startFrom: 'latest' })).rejects.toThrow(/could not reach.*still loading/)
    expect(w.committed()).toBe(10n)
  })

  it('F19 is known before creation resolves', async () => {
    const w = await world()
    await w.fill(5)
    w.cluster.fault({ api: 'ListOffsets' }, { delayMs: 500 })
    const consumer = await w.start({ startFrom: 'latest' })
    await w.fill(1)
    expect(offsets(await w.read(consumer, 1))).toEqual([5])
  })

  it('at latest is stored at once, so that a restart skips nothing', async () => {
    const w = await world()
    await w.fill(5)
    await w.start({ startFrom: 'latest' })
    expect(w.committed()).toBe(5n)
  })

  it('at latest is remembered through a loss when nothing is stored', async () => {
    const w = await world()
    const consumer = await w.start({ startFrom: 'latest', autoCommit: false })
    const assigned = heard(consumer, 'assigned')
    await w.fill(2)
    w.cluster.group('g').expireMember(consumer.groupMetadata().memberId as string)
    await w.until(() => assigned.length === 1)
    expect(offsets(await w.read(consumer, 2))).toEqual([0, 1])
  })

  it('can be a time, which past the last record means the end', async () => {
    const w = await world()
    const now = w.clock.now()
    await w.cluster.append(
      't',
      range(0, 5).map((index) => ({ value: 'x', timestampMs: now + index })),
    )
    expect(offsets(await w.read(await w.start({ startFrom: { timestampMs: now + 3 } }), 2))).toEqual([3, 4])
    const late = await w.start({ groupId: 'h', startFrom: { timestampMs: now + 99 } })
    expect(late.metrics().partitions[0]?.nextOffset).toBe(5n)
  })

  it("fails creation under 'fail' only when nothing is stored", async () => {
    const w = await committedAt(10n)
    await expect(w.start({ groupId: 'h', startFrom: 'fail' })).rejects.toMatchObject({
      code: 'NO_OFFSET',
      ...t0,
    })
    expect(offsets(await w.read(await w.start({ startFrom: 'fail' }), 1))).toEqual([10])
  })

  it('CLIENT-03 is a seek made in onAssigned', async () => {
    const w = await committedAt(10n)
    const consumer = await w.start({ onAssigned: (_, self) => self.seek(t0, 42n) })
    expect(offsets(await w.read(consumer, 1))).toEqual([42])
  })

  it('is the stored one if a seek in onAssigned fails and is caught', async () => {
    const w = await committedAt(10n)
    w.cluster.fault({ api: 'ListOffsets', times: 1 }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
    const consumer = await w.start({
      onAssigned: (_, self) => self.seek(t0, 'latest').catch(() => undefined),
    })
    expect(offsets(await w.read(consumer, 1))).toEqual([10])
  })
})

describe('seek', () => {
  it('goes to an offset, either end or a time, and commits nothing', async () => {
    const w = await committedAt(10n)
    const consumer = await w.start({ autoCommit: false })
    const { timestampMs } = w.cluster.records('t')[77] as { timestampMs: number }
    for (const [to, expected] of [
      [55n, 55],
      ['earliest', 0],
      [{ timestampMs }, 77],
    ] as const) {
      await w.run(consumer.seek(t0, to))
      expect(offsets(await w.read(consumer, 1))).toEqual([expected])
    }
    await w.run(consumer.seek(t0, 'latest'))
    expect(await w.run(consumer.poll())).toEqual([])
    expect(w.committed()).toBe(10n)
  })

  it('lets the later of two win', async () => {
    const w = await committedAt(10n)
    const consumer = await w.start()
    await w.run(Promise.all([consumer.seek(t0, 'earliest'), consumer.seek(t0, 90n)]))
    expect(offsets(await w.read(consumer, 1))).toEqual([90])
  })

  it('refuses an unassigned partition or a bad target, and keeps its place', async () => {
    const w = await committedAt(10n)
    const consumer = await w.start()
    await expect(consumer.seek({ topic: 't', partition: 1 }, 0n)).rejects.toMatchObject({
      code: 'NOT_ASSIGNED',
    })
    for (const to of [-1n, 5, 'first', null, { timestampMs: -1 }])
      await expect(consumer.seek(t0, to as never)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' })
    expect(offsets(await w.read(consumer, 1))).toEqual([10])
  })
})

describe('a position out of range', () => {
  it('F3 is checked with the leader, and kept if it is valid', async () => {
    const w = await committedAt(50n, 2)
    const consumer = await w.start({ whenOutOfRange: 'latest', onAssigned: (_, self) => self.pause() })
    const resets = heard(consumer, 'offsetReset')
    await w.cluster.moveLeader('t', 0, 2)
    const fault = w.cluster.fault({ api: 'Fetch', times: 2 }, { error: 'OFFSET_OUT_OF_RANGE' })
    consumer.resume()
    expect(offsets(await w.read(consumer, 50))).toEqual(range(50, 100))
    expect([resets, fault.hits]).toEqual([[], 2])
  })

  it.each([
    ['earliest', 5n, 30n],
    ['latest', 5n, 100n],
    ['earliest', 500n, 30n],
  ] as const)(
    'CLIENT-04 under %s moves from %s to %s, says so and stores it',
    async (whenOutOfRange, from, to) => {
      const w = await committedAt(from)
      await w.cluster.deleteRecords('t', 0, 30n)
      const resets: unknown[] = []
      await w.start({ whenOutOfRange, on: { offsetReset: (event) => resets.push(event) } })
      await w.until(() => w.committed() === to, 1000)
      expect(resets).toEqual([{ ...t0, reason: 'out-of-range', from, to }])
      expect(w.logs[0]).toMatch(/outside its log, which runs from 30 to 100/)
    },
  )

  it("stops the consumer under 'fail'", async () => {
    const w = await committedAt(5n)
    await w.cluster.deleteRecords('t', 0, 30n)
    const consumer = await w.start({ whenOutOfRange: 'fail' })
    await expect(w.run(consumer.poll())).rejects.toMatchObject({ code: 'OFFSET_OUT_OF_RANGE', offset: 5n })
    await expect(w.run(consumer.closed)).rejects.toMatchObject({ code: 'OFFSET_OUT_OF_RANGE' })
    expect(w.committed()).toBe(5n)
  })

  it('first delivers what was fetched before retention passed it', async () => {
    const w = await committedAt(0n)
    const consumer = await w.start({ maxBufferedBytes: 2, whenOutOfRange: 'earliest' })
    await w.read(consumer, 1)
    await w.cluster.deleteRecords('t', 0, 90n)
    await w.clock.advance(2000)
    expect(offsets(await w.read(consumer, 19))).toEqual([...range(1, 10), ...range(90, 100)])
  })
})

describe('CLIENT-17 truncation', () => {
  it('is noticed even when the new log has grown past the position', async () => {
    const w = await committedAt(0n, 2)
    const consumer = await w.start({ whenOutOfRange: 'latest' })
    const resets = heard(consumer, 'offsetReset')
    const seen = consume(consumer)
    await w.until(() => seen.length === 100)
    await w.cluster.moveLeader('t', 0, 2, { truncateTo: 80n })
    await w.fill(30)
    await w.until(() => seen.length === 130)
    expect(seen[100]).toBe('t-0@80')
    expect(resets).toEqual([{ ...t0, reason: 'truncated', from: 100n, to: 80n }])
  })

  it('of prefetched records only drops them, with no reset', async () => {
    const w = await committedAt(0n, 2)
    const consumer = await w.start({ whenOutOfRange: 'fail' })
    await w.read(consumer, 10)
    await w.cluster.moveLeader('t', 0, 2, { truncateTo: 20n })
    await w.fill(1)
    await w.clock.advance(2000)
    const records = await w.read(consumer, 11)
    expect([records.at(-1)?.offset, records.at(-1)?.value?.toString()]).toEqual([20n, '0'])
  })

  it("is found from a committed epoch, and is fatal under 'fail'", async () => {
    const w = await committedAt(0n, 2)
    const first = await w.start()
    await w.read(first, 100)
    await w.run(first.commitSync().then(() => first.close()))
    await w.cluster.moveLeader('t', 0, 2, { truncateTo: 80n })
    await w.fill(30)
    const second = await w.start({ whenOutOfRange: 'fail' })
    await expect(w.run(second.closed)).rejects.toMatchObject({ code: 'LOG_TRUNCATED' })
  })
})
