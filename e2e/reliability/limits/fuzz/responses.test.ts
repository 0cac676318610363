// What the client makes of damaged responses. Vitest fails the run on any unhandled rejection.
import { createClient, KafkaError } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import {
  apis,
  decodeResponse,
  ErrorCode,
  encodeResponse,
  readBatches,
  seededRandom,
  silentLogger,
  virtualRuntime,
} from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { FUZZ_FACTOR, mutate } from '../../../../packages/shared/src/testing/fuzzing.ts'
import { makeAbsurd, pick } from './absurd-values.ts'
import { API_BY_KEY, tamperedRuntime } from './tampering.ts'
import { workout } from './workout.ts'

const RECORDS = 40
const ALL = Array.from({ length: RECORDS }, (_, offset) => `${offset}=${offset}`)
const seeds = (count) => Array.from({ length: FUZZ_FACTOR }, (_, part) => [part * count, (part + 1) * count])

async function world(seed, response) {
  const runtime = virtualRuntime(seed)
  const { clock } = runtime
  const cluster = await clock.run(startMockCluster({ runtime, logger: silentLogger, topics: { t: 1 } }))
  const tampered = tamperedRuntime(runtime, { response })
  const client = createClient({ brokers: cluster.brokers, logger: silentLogger, runtime: tampered })
  const close = async () => {
    await clock.run(client.close(), 120_000)
    await clock.run(cluster.close())
    await clock.advance(10)
    expect(clock.pendingTimers, `seed ${seed}`).toBe(0)
  }
  return { clock, cluster, client, close }
}

/** Reads eight batches of five records while `damage` sees each Fetch response that has some. */
async function readThrough(damage, { seed = 1, compression = 'none', ...options } = {}) {
  let fetches = 0
  const { clock, cluster, client, close } = await world(seed, (frame, { apiKey, version, correlationId }) => {
    if (apiKey !== apis.Fetch.key) return frame
    const response = decodeResponse(apis.Fetch, version, frame)
    const batches = readBatches(response.responses[0]?.partitions[0]?.records ?? Buffer.alloc(0))
    if (batches.length === 0) return frame
    if (++fetches > 100) throw new Error(`The client fetches in a loop (seed ${seed})`)
    const encode = () =>
      Buffer.concat(encodeResponse(apis.Fetch, { version, correlationId }, response)).subarray(4)
    return damage({ frame, batches, response, encode }) ?? frame
  })
  const records = ALL.map((_, offset) => ({ value: `${offset}` }))
  await cluster.append('t', records, { recordsPerBatch: 5, compression })
  const seen = []
  let error = null
  const onRecord = ({ offset, value }) => void seen.push(`${offset}=${value}`)
  const consumer = await clock.run(client.pushConsumer({ groupId: 'g', topics: ['t'], onRecord, ...options }))
  consumer.closed.catch((thrown) => {
    error = thrown
  })
  await clock.runUntil(() => error !== null || seen.length >= RECORDS, 400_000)
  await close()
  return { seen, error, broker: cluster.brokers[0], committed: cluster.group('g').committed('t', 0) }
}

/** Either every record came, or an unbroken prefix and an error that says where it ends. */
function expectNoSkip({ seen, error, broker, committed }, label) {
  expect(seen, label).toEqual(error === null ? ALL : ALL.slice(0, seen.length))
  expect(committed ?? 0n, label).toBeLessThanOrEqual(BigInt(seen.length))
  if (error === null) return
  expect(error, label).toBeInstanceOf(KafkaError)
  expect(error, label).toMatchObject({ broker, topic: 't', partition: 0, offset: expect.any(BigInt) })
  for (const part of [broker, `t-0 at offset ${error.offset}`]) expect(error.message, label).toContain(part)
}

/** Damages the batch with this base offset, in the first `times` responses that hold it. */
function inBatch(baseOffset, change, times = Number.POSITIVE_INFINITY) {
  return ({ batches }) => {
    const batch = batches.find((each) => each.baseOffset === baseOffset)
    if (batch && times-- > 0) change(batch.bytes)
  }
}

const rebase = (baseOffset) => (bytes) => bytes.writeBigInt64BE(baseOffset)
const ONE_BATCH_A_FETCH = { maxPartitionFetchBytes: 1 }

describe('the base offset, which no checksum covers', () => {
  test.each([
    ['ahead, before other batches', 10n, 22n, {}],
    ['ahead, in the first batch', 0n, 2n, {}],
    ['past the end, in the last batch', 35n, 36n, {}],
    ['past the end, alone in its response', 10n, 1n << 40n, ONE_BATCH_A_FETCH],
    ['back, into the batch before', 10n, 8n, {}],
    ['back, alone in its response', 10n, 8n, ONE_BATCH_A_FETCH],
  ])('stored wrong is an error: %s', async (_, right, wrong, options) => {
    const outcome = await readThrough(inBatch(right, rebase(wrong)), options)
    expectNoSkip(outcome)
    expect(outcome.error).toMatchObject({ code: 'CORRUPT_MESSAGE', offset: right })
  })

  test.each([8n, 12n, 30n])(
    'damaged once to %s, alone in its response, costs one more fetch',
    async (wrong) => {
      const outcome = await readThrough(inBatch(10n, rebase(wrong), 1), ONE_BATCH_A_FETCH)
      expect(outcome).toMatchObject({ seen: ALL, error: null })
    },
  )

  test('different in every answer is an error, not a loop', async () => {
    let wrong = 11n
    const outcome = await readThrough(
      inBatch(10n, (bytes) => rebase(wrong++)(bytes)),
      ONE_BATCH_A_FETCH,
    )
    expectNoSkip(outcome)
    expect(outcome.error).toMatchObject({ code: 'CORRUPT_MESSAGE', offset: 10n })
  })
})

test('a failed checksum is an error after the records before it', async () => {
  const outcome = await readThrough(inBatch(10n, (bytes) => bytes.fill(7, bytes.length - 2)))
  expectNoSkip(outcome)
  expect(outcome.error).toMatchObject({ code: 'CORRUPT_MESSAGE', offset: 10n })
  expect(outcome.seen).toHaveLength(10)
})

test('a Fetch response that is never readable is an error, not a loop', async () => {
  const outcome = await readThrough(({ frame }) => frame.subarray(0, 60))
  expectNoSkip(outcome)
  expect(outcome.error).toMatchObject({ code: 'MALFORMED_MESSAGE', offset: 0n, retriable: false })
})

test('an error for a whole Fetch response names the position too', async () => {
  const outcome = await readThrough(({ response, encode }) => {
    response.errorCode = ErrorCode.INVALID_REQUEST
    return encode()
  })
  expectNoSkip(outcome)
  expect(outcome.error).toMatchObject({ code: 'INVALID_REQUEST', offset: 0n })
})

test('a throttle of weeks is not a hang', async () => {
  let first = true
  const outcome = await readThrough(({ response, encode }) => {
    response.throttleTimeMs = first ? 2 ** 31 - 1 : 0
    first = false
    return encode()
  }, ONE_BATCH_A_FETCH)
  expect(outcome).toMatchObject({ seen: ALL, error: null })
})

test.each(seeds(150))(
  'no damage to a batch or a Fetch response skips a record (seeds %i to %i)',
  async (from, to) => {
    let failed = 0
    for (let seed = from; seed < to; seed++) {
      const random = seededRandom(seed)
      const compression = pick(['none', 'gzip', 'snappy', 'lz4', 'zstd'], random)
      const victim = BigInt(5 * Math.floor(random.next() * 8))
      // Half of the damage goes to the fields before the checksum.
      const span = pick([21, Number.POSITIVE_INFINITY], random)
      const harm = (bytes) => mutate(bytes.subarray(0, span), seededRandom(seed)).copy(bytes)
      let untouched = true
      const once = ({ frame }) => {
        const damaged = untouched ? mutate(frame, random) : frame
        untouched = false
        return damaged
      }
      const [damage, options] = pick(
        [
          [inBatch(victim, harm), {}],
          [inBatch(victim, harm, 1), {}],
          [inBatch(victim, harm, 1), ONE_BATCH_A_FETCH],
          [once, {}],
        ],
        random,
      )
      const outcome = await readThrough(damage, { seed, compression, ...options })
      expectNoSkip(outcome, `seed ${seed}`)
      if (outcome.error !== null) failed++
    }
    expect(failed).toBeGreaterThan(50)
  },
)

test.each(seeds(150))(
  'a damaged response of any API ends in success or a KafkaError (seeds %i to %i)',
  async (from, to) => {
    const damagedApis = new Set()
    for (let seed = from; seed < to; seed++) {
      const random = seededRandom(seed)
      let countdown = Math.floor(random.next() * 70)
      let victim = 'nothing'
      const { clock, client, close } = await world(seed, (frame, header) => {
        if (countdown-- !== 0) return frame
        const api = API_BY_KEY.get(header.apiKey)
        victim = api.name
        damagedApis.add(victim)
        if (random.next() < 0.4) return mutate(frame, random)
        const response = decodeResponse(api, header.version, frame)
        makeAbsurd(response, random)
        try {
          return Buffer.concat(encodeResponse(api, header, response)).subarray(4)
        } catch {
          return frame.subarray(0, -1)
        }
      })
      const error = await clock.run(workout(client, 'w')).catch((thrown) => thrown)
      // A well-formed lie about a position or an assignment cannot be told from the truth.
      const misled = /^Group .* read/.test(error?.message) && victim !== 'Fetch'
      const bug = error?.cause instanceof TypeError || error?.cause instanceof RangeError
      const clean = error === undefined || misled || (error instanceof KafkaError && !bug)
      expect.soft(clean, `seed ${seed}, ${victim}: ${(bug ? error.cause : error)?.stack}`).toBe(true)
      await close()
    }
    expect(damagedApis.size).toBeGreaterThan(15)
  },
)
