import { PassThrough, Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { describe, expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { positionAfter } from '../api/record-access.ts'
import { offsets, world } from '../testing/world.ts'

const t0 = { topic: 't', partition: 0 }

function failAt3({ offset }) {
  if (offset === 3n) throw new Error('The database is down')
}

/** Ways to go over a poll's records that stop at offset 3. */
const STOPPING = {
  'for…of that throws': (records) => {
    for (const record of records) failAt3(record)
  },
  'for…of that awaits and breaks': async (records) => {
    for (const record of records) if ((await record.offset) === 3n) break
  },
  'entries() that returns': (records) => {
    for (const [, record] of records.entries()) if (record.offset === 3n) return
  },
  'forEach that throws': (records) => records.forEach(failAt3),
  'for await that throws': async (records) => {
    for await (const record of records) failAt3(record)
  },
  'a loop over a selection': (records) => {
    for (const record of records.filter(({ value }) => value !== null)) failAt3(record)
  },
}

async function afterOnePoll(loop, options = {}) {
  const w = await world()
  await w.fill(10)
  const consumer = await w.start(options)
  const records = await w.run(consumer.poll())
  expect(records).toHaveLength(10)
  await (async () => loop(records))().catch(() => undefined)
  return { w, consumer, records }
}

describe.each(Object.entries(STOPPING))('after %s', (_, loop) => {
  it('the next poll starts at the record in hand', async () => {
    const { w, consumer } = await afterOnePoll(loop)
    expect(offsets(await w.run(consumer.poll()))).toEqual(range(3, 10))
    await w.run(consumer.close())
    expect(w.committed()).toBe(3n)
  })

  it('a commit of everything, as in a finally block, stops before that record', async () => {
    const { w, consumer } = await afterOnePoll(loop, { autoCommit: false })
    await w.run(consumer.commitSync())
    expect(w.committed()).toBe(3n)
  })

  it('a commit past records that the loop never reached is refused', async () => {
    const { w, consumer, records } = await afterOnePoll(loop, { autoCommit: false })
    await expect(w.run(consumer.commitSync([positionAfter(records.at(-1))]))).rejects.toMatchObject({
      code: 'UNFINISHED_WORK',
      offset: 4n,
    })
    expect(w.committed()).toBe(null)
  })
})

describe('a poll’s records', () => {
  it.each([
    ['a whole loop', (records) => [...records].map(String)],
    ['map', (records) => Promise.all(records.map(async ({ value }) => value))],
    [
      'a look at the first and the last',
      (records) => {
        const [first] = records
        return records.at(-1).offset - first.offset
      },
    ],
  ])('are all finished after %s', async (_, loop) => {
    const { w, consumer } = await afterOnePoll(loop)
    expect(await w.run(consumer.poll())).toEqual([])
    await w.run(consumer.close())
    expect(w.committed()).toBe(10n)
  })

  it('come one by one, each once, to a program that destructures the first', async () => {
    const w = await world()
    await w.fill(4)
    const consumer = await w.start()
    const seen = []
    for (let polls = 0; polls < 6; polls++) {
      const [record] = await w.run(consumer.poll())
      if (record) seen.push(Number(record.offset))
    }
    expect(seen).toEqual([0, 1, 2, 3])
  })

  it('are not lost to a program that turns to destructuring after many whole loops', async () => {
    const w = await world()
    await w.fill(24)
    const consumer = await w.start()
    const seen = []
    while (seen.length < 20)
      for (const record of await w.run(consumer.poll({ maxRecords: 1 }))) seen.push(Number(record.offset))
    for (let polls = 0; polls < 7; polls++) {
      const [record] = await w.run(consumer.poll())
      if (record) seen.push(Number(record.offset))
    }
    expect(seen).toEqual([...range(0, 21), ...range(20, 24)])
  })

  it('of other partitions come again after a seek and a break', async () => {
    const w = await world({ topics: { t: 3 } })
    for (const partition of range(0, 3)) await w.fill(10, partition)
    const consumer = await w.start()
    await w.clock.advance(1000)
    const seen = []
    let failed = false
    for (let polls = 0; polls < 8; polls++)
      for (const { topic, partition, offset } of await w.run(consumer.poll())) {
        if (offset === 3n && !failed) {
          failed = true
          await w.run(consumer.seek({ topic, partition }, offset))
          break
        }
        seen.push(`${partition}@${offset}`)
      }
    expect([seen.length, new Set(seen).size]).toEqual([30, 30])
  })
})

it('an iteration that starts again repeats the record that the last one left in hand', async () => {
  const w = await world()
  await w.fill(6)
  const consumer = await w.start()
  const seen = []
  const upTo = async (last) => {
    for await (const { offset } of consumer) if (seen.push(Number(offset)) && offset === last) break
  }
  await w.run(upTo(2n))
  await w.run(upTo(4n))
  await w.run(consumer.commitSync())
  expect([seen, w.committed()]).toEqual([[0, 1, 2, 2, 3, 4], 4n])
})

it('a program that never gets past a record is reported as stalled', async () => {
  const w = await world()
  await w.fill(10)
  const consumer = await w.start()
  for (let second = 0; second < 35; second++) {
    const records = await w.run(consumer.poll())
    expect(() => records.forEach(failAt3)).toThrow()
    await w.clock.advance(1000)
  }
  expect(consumer.health()).toMatchObject({ state: 'stalled', stalls: [{ ...t0, cause: 'program' }] })
  expect(w.logs.join()).toMatch(/t-0 is stalled.*offset 3/)
})

describe('handleBatch', () => {
  it('finishes a batch when its work returns, and repeats one whose work throws', async () => {
    const w = await world()
    await w.fill(6)
    const consumer = await w.start()
    const seen = []
    const handle = (work) =>
      w.run(consumer.handleBatch((records) => seen.push(offsets(records)) && work(), { maxRecords: 2 }))
    expect(await handle(() => undefined)).toBe(true)
    await expect(handle(() => Promise.reject(new Error('The insert failed')))).rejects.toThrow(
      'insert failed',
    )
    await w.run(consumer.commitSync())
    expect(w.committed()).toBe(2n)
    await handle(() => undefined)
    await w.run(consumer.close())
    expect([seen, w.committed()]).toEqual([
      [
        [0, 1],
        [2, 3],
        [2, 3],
      ],
      4n,
    ])
    expect(await handle(() => undefined)).toBe(false)
  })
})

describe('a stream', () => {
  const sink = (w, written, failing = -1) =>
    new Writable({
      objectMode: true,
      write: (value, _, done) =>
        w.clock.setTimer(5, () =>
          value === failing ? done(new Error('The disk is full')) : done(void written.push(value)),
        ),
    })
  const map = ({ offset }) => Number(offset)

  it('finishes what it has written through pipeTo', async () => {
    const w = await world()
    await w.fill(100)
    const consumer = await w.start()
    const written = []
    const piping = consumer.pipeTo(sink(w, written), { map })
    await w.until(() => written.length === 100)
    await w.clock.advance(10)
    await w.run(consumer.close())
    await w.run(piping)
    expect([written, w.committed()]).toEqual([range(0, 100), 100n])
  })

  it('finishes nothing that was only in its buffer when it failed', async () => {
    const w = await world()
    await w.fill(100)
    const consumer = await w.start()
    await expect(w.run(consumer.pipeTo(sink(w, [], 3), { map }))).rejects.toThrow('The disk is full')
    await w.run(consumer.commitSync())
    expect(w.committed()).toBe(0n)
  })

  it('is refused where its buffers would hide what was written', async () => {
    const w = await world()
    await w.fill(100)
    const consumer = await w.start()
    await expect(pipeline(consumer, sink(w, []))).rejects.toThrow('Use consumer.pipeTo(writable)')
    await expect(consumer.pipeTo(new PassThrough({ objectMode: true }))).rejects.toThrow(
      'only passes them on',
    )
  })
})
