import { virtualRuntime } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { registryError, UnknownSchema } from './errors.ts'
import { LookupCache } from './lookup-cache.ts'

function failingCache(error, retryTimeoutMs) {
  const runtime = virtualRuntime()
  const { clock } = runtime
  const closing = new AbortController()
  const cache = new LookupCache({
    timing: { runtime, closing: closing.signal },
    cacheSize: 5,
    retryTimeoutMs,
  })
  const state = { error, asked: 0 }
  async function lookUp() {
    state.asked++
    if (state.error) throw state.error
    return { found: true }
  }
  return { clock, closing, state, load: () => cache.load('a', lookUp) }
}

test('callers that ask in a loop are paced, and the first after the failure gets the answer', async () => {
  const { clock, state, load } = failingCache(registryError('refused'), 0)
  const end = clock.monotonic() + 60_000
  while (clock.monotonic() < end && state.asked < 100) await clock.run(Promise.allSettled([load(), load()]))
  expect(state.asked).toBeLessThan(27)
  state.error = null
  const recoveredAt = clock.monotonic()
  expect(await clock.run(load())).toEqual({ found: true })
  expect(clock.monotonic() - recoveredAt).toBeLessThanOrEqual(5000)
})

test('an outage is tried for as long as it is allowed, or until the client closes', async () => {
  const { clock, closing, load } = failingCache(registryError('down', true), 60_000)
  const startedAt = clock.monotonic()
  await expect(clock.run(load())).rejects.toThrow('down')
  expect(clock.monotonic() - startedAt).toBeGreaterThanOrEqual(55_000)
  expect(clock.monotonic() - startedAt).toBeLessThanOrEqual(60_000)
  const waiting = load()
  closing.abort()
  await expect(waiting).rejects.toMatchObject({ code: 'CLOSED' })
})

test('an unknown schema is remembered for a second', async () => {
  const { clock, state, load } = failingCache(new UnknownSchema('unknown'), 0)
  for (let record = 0; record < 3; record++) await expect(load()).rejects.toThrow('unknown')
  expect(state.asked).toBe(1)
  state.error = null
  await clock.advance(1000)
  expect(await load()).toEqual({ found: true })
})
