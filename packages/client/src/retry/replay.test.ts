import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { ascending, range } from '../../../shared/src/testing/numbers.ts'
import { encodeMarks } from './replay-marks.ts'
import { DAY_MS, fail, inScene, toDeadLetters } from './testing/letters.ts'
import { replayLogName } from './topic-names.ts'

const offsetsOf = ({ seen }) => seen.map(({ offset }) => Number(offset))

test(
  'letters are replayed up to a limit, or by choice, and one that fails again is not chased',
  inScene(async ({ admin, deadLetter, consume, until, listed }) => {
    await deadLetter(3)
    const attempts = []
    const consumer = await consume({
      retry: toDeadLetters,
      onRecord: (_, { attempt }) => attempts.push(attempt) && fail(),
    })
    const failed = (count) => until(() => consumer.metrics().handlers.deadLettered === count)

    expect(await admin.replayDeadLetters('billing', { limit: 1 })).toBe(1)
    await failed(1)
    const letters = await admin.listDeadLetters('billing')
    expect(await admin.replayDeadLetters('billing', { letters: [letters[1]] })).toBe(1)
    await failed(2)
    expect(await listed()).toEqual([1, 0, 2])
    expect(await admin.replayDeadLetters('billing')).toBe(3)
    await failed(5)
    expect([offsetsOf(consumer), attempts]).toEqual([[0, 2, 1, 0, 2], Array(5).fill(1)])
  }),
)

test(
  'a chosen letter is replayed again only if it was listed as replayed',
  inScene(async ({ admin, deadLetter }) => {
    await deadLetter(1)
    const replay = (letters) => admin.replayDeadLetters('billing', { letters })
    const waiting = await admin.listDeadLetters('billing')
    expect([await replay([...waiting, ...waiting]), await replay(waiting)]).toEqual([1, 0])
    expect(await replay(await admin.listDeadLetters('billing', { includeReplayed: true }))).toBe(1)
  }),
)

test(
  'a limit takes the oldest letters of all partitions',
  inScene(async ({ admin, deadLetter, listed, sleep }) => {
    await deadLetter(30, { retry: { ...toDeadLetters, partitions: 3 }, onRecord: () => sleep(3).then(fail) })
    expect(await listed({ limit: 5 })).toEqual(range(0, 5))
    expect(await admin.replayDeadLetters('billing', { limit: 7 })).toBe(7)
    expect(await listed()).toEqual(range(7, 30))
  }),
)

test(
  "what was replayed is remembered after a group's offsets would have expired",
  inScene(async ({ mock, admin, deadLetter }) => {
    await deadLetter(2)
    await admin.replayDeadLetters('billing')
    await mock.advanceTime(30 * DAY_MS)
    expect(await admin.replayDeadLetters('billing')).toBe(0)
  }),
)

test.for([0, 40])(
  'two replays %d ms apart deliver each letter once between them',
  inScene(async ({ admin, newClient, deadLetter, consume, sleep }, apartMs) => {
    await deadLetter(600, { ordering: 'none' })
    const counts = await Promise.all([
      admin.replayDeadLetters('billing'),
      sleep(apartMs).then(() => newClient().admin.replayDeadLetters('billing')),
    ])
    const consumer = await consume()
    await sleep(5000)
    expect([counts[0] + counts[1], ascending(offsetsOf(consumer))]).toEqual([600, range(0, 600)])
  }),
)

test(
  'a replay that dies before its commit has delivered nothing, and the next delivers everything',
  inScene(async ({ mock, admin, newClient, deadLetter, consume, sleep }) => {
    await deadLetter(3)
    mock.fault({ api: 'EndTxn', clientId: 'doomed' }, { disconnect: 'before-apply' })
    const doomed = newClient({ clientId: 'doomed' })
    await expect(doomed.admin.replayDeadLetters('billing')).rejects.toThrow(/stopped after 0 letters/)
    expect(await admin.replayDeadLetters('billing')).toBe(3)
    const consumer = await consume()
    await sleep(5000)
    expect(offsetsOf(consumer)).toEqual([0, 1, 2])
  }),
)

test(
  'a consumer group named like the dead-letter topic hides no letter, and is not moved by a replay',
  inScene(async ({ mock, admin, producer, deadLetter, consume, until, listed }) => {
    await deadLetter(2)
    await producer.send({ topic: 'billing.retry.0', value: 'as if replayed' })
    const alerts = await consume({ groupId: 'billing.dlq', topics: ['billing.dlq'] })
    await until(() => alerts.seen.length === 2)
    await alerts.close()
    expect(await listed()).toEqual([0, 1])
    expect(await admin.replayDeadLetters('billing', { limit: 1 })).toBe(1)
    expect([await listed(), mock.group('billing.dlq').committed('billing.dlq', 0)]).toEqual([[1], 2n])
  }),
)

test.for([true, false])(
  'marks say nothing about a later topic of the same name (with topic ids: %s)',
  inScene(async ({ admin, producer, deadLetter, listed, sleep }, withIds) => {
    await deadLetter(2)
    await admin.replayDeadLetters('billing', { limit: 1 })
    const span = { topic: 'billing.dlq', partition: 0, from: 0n, to: 2n }
    if (withIds) await admin.replayDeadLetters('billing')
    else await producer.send({ topic: replayLogName('billing'), value: encodeMarks([span], () => null) })
    expect(await listed()).toEqual([])
    await admin.deleteTopics(['billing.dlq', 'billing.retry.0'])
    await sleep(1000)
    await deadLetter(2)
    expect(await listed()).toEqual([2, 3])
  }),
)

test(
  'letters in a shared topic are kept apart by group',
  inScene(async ({ admin, produce, consume, until, listed }) => {
    await produce(2)
    const retry = { ...toDeadLetters, deadLetterTopic: 'graveyard' }
    const failAt = (bad) => (record) => record.offset === bad && fail()
    const billing = await consume({ retry, onRecord: failAt(0n) })
    const audit = await consume({ retry, groupId: 'eu/audit', onRecord: failAt(1n) })
    await until(() => audit.metrics().handlers.deadLettered === 1)
    expect(await admin.replayDeadLetters('eu/audit', { topic: 'graveyard' })).toBe(1)
    await until(() => audit.seen.length === 3)
    expect([offsetsOf(billing), await listed({ topic: 'graveyard' })]).toEqual([[0, 1], [0]])
  }),
)

test(
  'a group that has no letters is an error that names the topic',
  inScene(async ({ admin }) => {
    await expect(admin.listDeadLetters('biling')).rejects.toThrow(/"biling.dlq" does not exist/)
    await expect(admin.replayDeadLetters('biling')).rejects.toThrow(/Cannot replay to group "biling"/)
    await expect(admin.listDeadLetters('billing', { limt: 1 })).rejects.toThrow(/"limt" is not known/)
  }),
)

// Offsets 0 to 2 are dead letters, of which 0 was replayed and handled. Offset 3 waits in a retry topic.
describe('a group as version 1 left it', () => {
  const stored = JSON.parse(readFileSync(new URL('fixtures/group-v1.json', import.meta.url), 'utf8'))
  const inStoredScene = (body) =>
    inScene(async (scene) => {
      const { admin, producer } = scene
      const topics = stored.topics.map(({ topic, config }) => ({ topic, config }))
      await admin.createTopics(topics, { ifNotExists: true })
      for (const { topic, records } of stored.topics)
        await producer.sendMany(records.map((record) => ({ ...record, topic })))
      for (const [groupId, offsets] of Object.entries(stored.offsets)) {
        const positions = Object.entries(offsets).map(([topic, next]) => ({
          topic,
          partition: 0,
          nextOffset: BigInt(next),
        }))
        await admin.setOffsets(groupId, positions)
      }
      await body(scene)
    })
  const options = { ordering: 'none', retry: { ...toDeadLetters, via: 'topic', delaysMs: [60_000] } }

  test(
    'lists its letters, and replays only those that wait',
    inStoredScene(async ({ mock, admin, listed }) => {
      expect(await admin.listDeadLetters('billing', { includeReplayed: true })).toMatchObject(
        [true, false, false].map((replayed, index) => ({
          replayed,
          error: 'card declined',
          record: { value: Buffer.from(`${index}`), headers: [{ key: 'trace', value: Buffer.from('abc') }] },
        })),
      )
      const [, last] = await admin.listDeadLetters('billing')
      expect(await admin.replayDeadLetters('billing', { letters: [last] })).toBe(1)
      await mock.advanceTime(8 * DAY_MS)
      expect(await listed()).toEqual([1])
    }),
  )

  test(
    'has its marker saved by a replay that finds no letter waiting',
    inStoredScene(async ({ mock, admin, listed }) => {
      await admin.setOffsets('billing.dlq', [{ topic: 'billing.dlq', partition: 0, nextOffset: 3n }])
      expect(await admin.replayDeadLetters('billing')).toBe(0)
      await mock.advanceTime(8 * DAY_MS)
      expect(mock.group('billing.dlq').committed('billing.dlq', 0)).toBeNull()
      expect([await listed(), await listed({ includeReplayed: true })]).toEqual([[], [0, 1, 2]])
    }),
  )

  test(
    'gets its retry, and from then on keeps its letters and its marker for good',
    inStoredScene(async ({ mock, consume, until, listed }) => {
      const consumer = await consume(options)
      await until(() => consumer.seen.length === 1)
      await consumer.close()
      await mock.advanceTime(40 * DAY_MS)
      expect(mock.group('billing.dlq').committed('billing.dlq', 0)).toBeNull()
      expect([offsetsOf(consumer), await listed()]).toEqual([[3], [1, 2]])
    }),
  )
})

test(
  'a discarded letter is not delivered by a later replay, unless that names it',
  inScene(async ({ admin, deadLetter, listed, consume, until, sleep }) => {
    await deadLetter(4)
    const [, second] = await admin.listDeadLetters('billing')
    expect(await admin.discardDeadLetters('billing', { letters: [second] })).toBe(1)
    expect(await admin.discardDeadLetters('billing', { letters: [second] })).toBe(0)
    expect(await admin.replayDeadLetters('billing', { letters: [second] })).toBe(0)
    expect(await admin.replayDeadLetters('billing', { limit: 2 })).toBe(2)
    expect(await admin.discardDeadLetters('billing')).toBe(1)
    expect(await listed()).toEqual([])
    const all = await admin.listDeadLetters('billing', { includeReplayed: true })
    expect(all.map(({ replayed, discarded }) => [replayed, discarded])).toEqual(
      [true, false, true, false].map((replayed) => [replayed, !replayed]),
    )
    const corrected = { ...all[1], record: { ...all[1].record, value: Buffer.from('mended') } }
    expect(await admin.replayDeadLetters('billing', { letters: [corrected] })).toBe(1)
    const { seen } = await consume()
    await until(() => seen.length === 3)
    await sleep(5000)
    expect(seen.map(({ value }) => `${value}`)).toEqual(['0', '2', 'mended'])
  }),
)
