import { describe, expect, it } from 'vitest'
import { positionAfter } from '../api/record-access.ts'
import { consume, offsets, world } from '../testing/world.ts'

describe.each([true, false])('under startFrom latest, with autoCommit %s', (autoCommit) => {
  const options = { startFrom: 'latest', autoCommit }

  it('a newcomer reads a partition that is younger than the group from its start', async () => {
    const w = await world()
    await w.fill(5)
    const seen = consume(await w.start(options))
    await w.cluster.addPartitions('t', 1)
    await w.fill(3, 1)
    consume(await w.start(options), seen)
    await w.until(() => seen.length >= 3)
    expect(seen).toEqual(['t-1@0', 't-1@1', 't-1@2'])
  })

  it('a restart before any commit misses nothing written since the first start', async () => {
    const w = await world()
    await w.fill(5)
    await w.run((await w.start(options)).close())
    await w.fill(3)
    expect(offsets(await w.read(await w.start(options), 3))).toEqual([5, 6, 7])
  })
})

it.each([
  ['positionAfter', (record) => [positionAfter(record)]],
  [
    'a position written out',
    ({ topic, partition, offset }) => [{ topic, partition, nextOffset: offset + 1n }],
  ],
  ['no positions', () => undefined],
])('a commit by %s stores no offset of a deleted topic in its successor', async (_, positions) => {
  const w = await world()
  await w.fill(10)
  const consumer = await w.start({ autoCommit: false })
  const records = await w.read(consumer, 10)
  let reset = false
  consumer.on('offsetReset', () => (reset = true))
  await w.cluster.deleteTopic('t')
  await w.cluster.createTopic('t', 1)
  await w.fill(15)
  await w.until(() => reset)
  await w.run(consumer.commitSync(positions(records.at(-1)))).catch(() => undefined)
  expect(w.committed() ?? 0n).toBe(0n)
})

it('a stored position from a later leader than the log has had counts as a truncation', async () => {
  const w = await world()
  await w.fill(10)
  const first = await w.start({ autoCommit: false })
  await w.run(first.commitSync([{ topic: 't', partition: 0, nextOffset: 6n, leaderEpoch: 7 }]))
  await w.run(first.close())
  const resets = []
  const second = await w.start({ on: { offsetReset: (reset) => resets.push(reset) } })
  expect(offsets(await w.read(second, 10))[0]).toBe(0)
  expect(resets).toMatchObject([{ reason: 'truncated', from: 6n, to: 0n }])
})
