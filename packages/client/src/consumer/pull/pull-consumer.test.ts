import { KafkaError } from '@tidemark/shared'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { DeserializationError, header, jsonSerde, positionAfter, stringSerde } from '../../index.ts'
import { heard, offsets, world } from '../testing/world.ts'

const t0 = { topic: 't', partition: 0 }

describe('poll', () => {
  it('delivers in order, honours maxRecords and returns [] on time-out', async () => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start()
    expect(consumer.assignment()).toEqual([t0])
    expect(offsets(await w.run(consumer.poll({ maxRecords: 4 })))).toEqual([0, 1, 2, 3])
    expect(offsets(await w.run(consumer.poll()))).toEqual(range(4, 10))
    const before = w.clock.monotonic()
    expect(await w.run(consumer.poll({ timeoutMs: 250 }))).toEqual([])
    expect(w.clock.monotonic() - before).toBeCloseTo(250)
    expect(await w.run(consumer.poll({ timeoutMs: 0 }))).toEqual([])
  })

  it('gives plain records, with headers in order', async () => {
    const w = await world()
    const headers = [
      { key: 'h', value: '1' },
      { key: 'h', value: '2' },
      { key: 'n', value: null },
    ]
    await w.cluster.append('t', [{ key: 'k', value: null, headers, timestampMs: 7 }])
    const [record] = await w.read(await w.start(), 1)
    if (record === undefined) throw new Error('no record')
    expect(record).toMatchObject({ ...t0, offset: 0n, key: Buffer.from('k'), value: null, timestampMs: 7 })
    expect(['h', 'n', 'x'].map((key) => header(record, key))).toEqual([Buffer.from('2'), null, undefined])
    expect(positionAfter(record)).toEqual({
      ...t0,
      nextOffset: 1n,
      leaderEpoch: 0,
      topicId: expect.any(String),
    })
    expect(JSON.parse(JSON.stringify(record)).offset).toBe('0')
  })

  it('gives partitions turns', async () => {
    const w = await world({ topics: { t: 3 } })
    for (const partition of range(0, 3)) await w.fill(1000, partition)
    const consumer = await w.start()
    await w.clock.advance(100)
    const turns = []
    for (const _ of range(0, 3)) turns.push((await w.run(consumer.poll({ maxRecords: 10 })))[0]?.partition)
    expect(turns.sort()).toEqual([0, 1, 2])
  })

  it('aborts by its signal without losing a record, and refuses a second caller', async () => {
    const w = await world()
    const consumer = await w.start()
    const controller = new AbortController()
    const waiting = consumer.poll({ timeoutMs: 60_000, signal: controller.signal })
    await expect(consumer.poll()).rejects.toThrow(/another poll/)
    controller.abort()
    await expect(w.run(waiting)).rejects.toMatchObject({ code: 'ABORTED' })
    await w.fill(1)
    expect(offsets(await w.read(consumer, 1))).toEqual([0])
  })

  it.each([[1000], [{ timeout: 1 }], [{ timeoutMs: -1 }], [{ maxRecords: 0 }]])(
    'refuses %j',
    async (options) => {
      const consumer = await (await world()).start()
      await expect(consumer.poll(options as never)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' })
    },
  )

  it('CLIENT-18 leaves the group when polling stops, and rejoins at the next poll', async () => {
    const w = await world()
    await w.fill(3)
    const consumer = await w.start({ maxPollIntervalMs: 10_000 })
    const lost = heard(consumer, 'lost')
    await w.run(consumer.poll({ timeoutMs: 1000 }))
    await w.clock.advance(11_000)
    expect(lost).toMatchObject([{ partitions: [t0], error: { code: 'MEMBERSHIP_LOST' } }])
    expect(consumer.health()).toMatchObject({ healthy: false, state: 'lost' })
    await expect(w.run(consumer.commitSync())).rejects.toMatchObject({ code: 'MEMBERSHIP_LOST' })
    expect(offsets(await w.read(consumer, 3))).toEqual([0, 1, 2])
    await w.run(consumer.poll({ timeoutMs: 30_000 }))
    expect(lost).toHaveLength(1)
    expect(consumer.health().healthy).toBe(true)
  })
})

describe('the iterator', () => {
  it.each(['break', 'throw'])('leaves the record in hand uncommitted after a %s', async (exit) => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start()
    const loop = async () => {
      for await (const { offset } of consumer) {
        if (offset < 4n) continue
        if (exit === 'throw') throw new Error('boom')
        break
      }
    }
    await w.run(loop().catch(() => undefined))
    await w.run(consumer.close())
    expect(w.committed()).toBe(4n)
  })

  it('ends when the consumer closes, also from inside the loop', async () => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start()
    const seen: bigint[] = []
    const loop = async () => {
      for await (const { offset } of consumer) if (seen.push(offset) === 3) await consumer.close()
    }
    await w.run(loop())
    expect(seen).toEqual([0n, 1n, 2n])
    expect(w.committed()).toBe(2n)
    await expect(consumer.poll()).rejects.toMatchObject({ code: 'CLOSED' })
  })

  it('CLIENT-13 follows a seek made inside the loop', async () => {
    const w = await world()
    await w.fill(10)
    const consumer = await w.start()
    const seen: number[] = []
    const loop = async () => {
      for await (const { offset } of consumer) {
        if (seen.push(Number(offset)) === 2) await consumer.seek(t0, 8n)
        if (offset === 9n) break
      }
    }
    await w.run(loop())
    expect(seen).toEqual([0, 1, 8, 9])
  })
})

describe('pause and resume', () => {
  it('CLIENT-14 holds one partition back, keeps its place and outlasts a seek', async () => {
    const w = await world({ topics: { t: 2 } })
    await w.fill(5, 0)
    const consumer = await w.start()
    await w.read(consumer, 2)
    consumer.pause([t0])
    await w.run(consumer.seek(t0, 3n))
    await w.fill(2, 1)
    expect((await w.read(consumer, 2)).map(({ partition }) => partition)).toEqual([1, 1])
    expect(await w.run(consumer.poll())).toEqual([])
    expect(consumer.paused()).toEqual([t0])
    consumer.resume()
    expect(offsets(await w.read(consumer, 2))).toEqual([3, 4])
    expect(() => consumer.pause([{ topic: 't', partition: 9 }])).toThrow(/t-9: it is not assigned/)
  })
})

describe('serdes', () => {
  it('decode keys and values, with their types', async () => {
    const w = await world()
    await w.cluster.append('t', [{ key: 'k', value: '{"n":1}' }, { value: null }])
    const records = await w.read(await w.start({ key: stringSerde(), value: jsonSerde<{ n: number }>() }), 2)
    expectTypeOf(records[0]?.value).toEqualTypeOf<{ n: number } | null | undefined>()
    expect(records.map(({ key, value }) => [key, value])).toEqual([
      ['k', { n: 1 }],
      [null, null],
    ])
  })

  it.each(['sync', 'async'])('report an undecodable record once, with its bytes (%s)', async (kind) => {
    const w = await world()
    await w.cluster.append('t', [{ value: '1' }, { value: '{' }, { value: '3' }])
    const parse = (bytes: Buffer) => JSON.parse(bytes.toString())
    const deserialize = kind === 'sync' ? parse : async (bytes: Buffer) => parse(bytes)
    const consumer = await w.start({ value: { deserialize } })
    expect(offsets(await w.run(consumer.poll()))).toEqual([0])
    const error = await w.run(consumer.poll()).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(DeserializationError)
    expect(error).toMatchObject({ code: 'DESERIALIZATION_FAILED', offset: 1n })
    expect(error.record.value).toEqual(Buffer.from('{'))
    await w.clock.advance(6000)
    expect(w.committed()).toBe(1n)
    expect(offsets(await w.run(consumer.poll()))).toEqual([2])
  })

  it('try a record again when the failure was a service’s', async () => {
    const w = await world()
    await w.fill(2)
    let down = true
    const deserialize = async (bytes: Buffer) => {
      if (down) throw new KafkaError('SCHEMA_REGISTRY_FAILED', 'down', { retriable: true })
      return bytes.toString()
    }
    const consumer = await w.start({ value: { deserialize } })
    await expect(w.run(consumer.poll())).rejects.toMatchObject({ retriable: true, offset: 0n })
    down = false
    expect((await w.read(consumer, 2)).map(({ value }) => value)).toEqual(['0', '1'])
  })
})

describe('metrics and events', () => {
  it('report lag and throughput', async () => {
    const w = await world()
    await w.fill(100)
    const consumer = await w.start()
    await w.read(consumer, 30)
    await w.run(consumer.commitSync())
    const metrics = consumer.metrics()
    expect(metrics).toMatchObject({ records: 30, commits: 1, lag: 70n, rebalances: 1 })
    expect(metrics.partitions).toEqual([
      {
        ...t0,
        nextOffset: 30n,
        committed: 30n,
        endOffset: 100n,
        lag: 70n,
        recordAgeMs: expect.any(Number),
        paused: false,
      },
    ])
    expect(metrics.recordsPerSecond).toBeGreaterThan(0)
    await w.clock.advance(11_000)
    expect(consumer.metrics().recordsPerSecond).toBe(0)
  })

  it('survive a listener that throws, and refuse an unknown name', async () => {
    const w = await world()
    const joined = () => {
      throw new Error('boom')
    }
    const consumer = await w.start({ on: { joined } })
    expect(w.logs).toEqual(['A listener for "joined" failed: boom'])
    expect(() => consumer.on('nope' as never, () => undefined)).toThrow(/no event "nope"/)
  })
})
