import { expect, it } from 'vitest'
import { memoryOffsetStore } from '../../index.ts'
import { consume, heard, world } from '../testing/world.ts'

async function broadcast(topics: Record<string, number>, subscribed: RegExp | string[] = /^room/) {
  const w = await world({ topics })
  const consumer = await w.start({
    topics: subscribed,
    mode: 'broadcast',
    offsetStore: memoryOffsetStore(),
    startFrom: 'earliest',
  })
  const owned = () => consumer.assignment().map(({ topic, partition }) => `${topic}-${partition}`)
  return { w, consumer, owned, seen: consume(consumer) }
}

it('gives up a deleted topic, stops asking for it, and reads its successor from the start', async () => {
  const { w, consumer, owned, seen } = await broadcast({ rooma: 1, roomb: 1 })
  await w.fill(2, 0, 'roomb')
  await w.clock.advance(10_000)
  await w.cluster.deleteTopic('roomb')
  await w.clock.advance(10_000)
  expect([owned(), consumer.health().healthy]).toEqual([['rooma-0'], true])
  const asked = w.cluster.requests({ api: 'Metadata' }).length
  await w.clock.advance(5000)
  expect(w.cluster.requests({ api: 'Metadata' }).length - asked).toBeLessThanOrEqual(1)
  await w.cluster.createTopic('roomb', 1)
  await w.fill(3, 0, 'roomb')
  await w.until(() => seen.length === 5)
  expect(seen.slice(2)).toEqual(['roomb-0@0', 'roomb-0@1', 'roomb-0@2'])
})

it('gives up a deleted topic that it names, and reads its successor', async () => {
  const { w, owned, seen } = await broadcast({ rooma: 1, roomb: 1 }, ['rooma', 'roomb'])
  await w.cluster.deleteTopic('roomb')
  await w.clock.advance(10_000)
  expect(owned()).toEqual(['rooma-0'])
  await w.cluster.createTopic('roomb', 1)
  await w.fill(2, 0, 'roomb')
  await w.until(() => seen.length === 2)
  expect(seen).toEqual(['roomb-0@0', 'roomb-0@1'])
})

it('gives up the partitions that a recreated topic lacks', async () => {
  const { w, consumer, owned } = await broadcast({ room: 3 })
  await w.cluster.deleteTopic('room')
  await w.cluster.createTopic('room', 1)
  await w.clock.advance(15_000)
  expect([owned(), consumer.health().healthy]).toEqual([['room-0'], true])
})

it('keeps a partition that metadata omits for a moment', async () => {
  const { w, consumer, owned } = await broadcast({ room: 1 })
  const revoked = heard(consumer, 'revoked')
  for (const _ of [1, 2]) {
    await w.cluster.deleteTopic('room')
    await w.clock.advance(3000)
    await w.cluster.createTopic('room', 1)
    await w.clock.advance(3000)
  }
  expect([owned(), revoked]).toEqual([['room-0'], []])
})
