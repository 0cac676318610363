import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeBoth, payloads, setUp } from './fixture.ts'

describeBoth('options', (library) => {
  async function running(options, eachMessage, config) {
    const { mock, kafka, open } = await setUp(library, { topics: { t: 1 } }, config)
    await mock.append('t', [{ value: 'a' }])
    const consumer = await open(kafka.consumer({ groupId: 'g', maxWaitTimeInMs: 50, ...options }))
    const crashes = []
    consumer.on(consumer.events.CRASH, (event) => crashes.push(event))
    await consumer.subscribe({ topics: ['t'], fromBeginning: true })
    await consumer.run({ eachMessage })
    return { mock, consumer, crashes }
  }

  test.each([
    { sessionTimeout: 10_000, heartbeatInterval: 10_000 / 3 },
    { sessionTimeout: '30000' },
    { metadataMaxAge: 0 },
    { heartbeatInterval: 0 },
  ])('a consumer runs with %o', async (options) => {
    const { mock, crashes } = await running(options, async () => undefined)
    await eventually(() => expect(mock.group('g').committed('t', 0)).toBe(1n))
    expect(crashes).toEqual([])
  })

  test("a consumer retries five times whatever the client's count, and its events have numbers", async () => {
    let calls = 0
    const retry = { retries: 30, initialRetryTime: 5, maxRetryTime: 10, restartOnFailure: async () => false }
    const { crashes } = await running({}, async () => Promise.reject(new Error(`Call ${++calls}`)), { retry })
    await eventually(() => expect(crashes).toMatchObject([{ id: expect.any(Number) }]))
    expect(calls).toBe(6)
  })

  test('a fetch waits for minBytes for more than a second', async () => {
    const { consumer } = await running({ minBytes: 2, maxWaitTimeInMs: undefined }, async () => undefined)
    const requests = payloads(consumer, consumer.events.REQUEST)
    await eventually(() => expect(requests.some(({ duration }) => duration > 1000)).toBe(true))
  })

  test('an idempotent producer must retry', async () => {
    const { kafka } = await setUp(library)
    expect(() => kafka.producer({ idempotent: true, retry: { retries: 0 } })).toThrow(
      library.KafkaJSNonRetriableError,
    )
  })
})
