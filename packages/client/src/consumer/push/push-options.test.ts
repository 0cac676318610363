import { expect, test } from 'vitest'
import { memoryOffsetStore } from '../../stores/memory-store.ts'
import { pushSettings } from './push-options.ts'

const handler = () => undefined
const broadcast = { mode: 'broadcast', offsetStore: memoryOffsetStore() }

test.each([
  [{ onRecord: undefined }, '"onRecord", "onBatch" and "workers"'],
  [{ onBatch: handler }, '"onRecord", "onBatch" and "workers"'],
  [{ maxBatchSize: 5 }, '"maxBatchSize" needs "onBatch"'],
  [{ concurrency: 0 }, '"concurrency" must be a whole number'],
  [{ concurency: 5 }, '"concurency" is not known'],
  [{ ordering: 'topic' }, '"ordering"'],
  [{ filter: [] }, '"filter" must list at least one tag'],
  [{ filter: 'a || b' }, '"filter" must be an array of tags'],
  [{ deduplicate: {} }, '"deduplicate.by" must be given'],
  [{ retry: { delaysMs: [-1] } }, '"retry.delaysMs.0"'],
  [{ retry: { via: 'topic' } }, "only with ordering: 'none'"],
  [{ ...broadcast, ordering: 'none', retry: { via: 'topic' } }, "with mode 'broadcast'"],
  [{ delivery: 'at-most-once', retry: { delaysMs: [1] } }, '"retry" contradicts delivery'],
  [{ retry: { deadLetterTopic: 'dead' } }, '"retry.deadLetterTopic" needs'],
  [{ retry: { whenExhausted: 'dead-letter', deadLetterTopic: 'a b' } }, 'not a legal topic name'],
  [
    { retry: { whenExhausted: 'dead-letter', deadLetterTopic: 'orders' } },
    'a topic that this consumer reads',
  ],
  [{ topics: ['billing.dlq'], retry: { whenExhausted: 'dead-letter' } }, 'a topic that this consumer reads'],
])('%j is refused', (options, message) => {
  expect(() =>
    pushSettings({ groupId: 'billing', topics: ['orders'], onRecord: handler, ...options }),
  ).toThrow(expect.objectContaining({ code: 'INVALID_OPTION', message: expect.stringContaining(message) }))
})
