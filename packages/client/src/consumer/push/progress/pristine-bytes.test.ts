import { describe, expect, it } from 'vitest'
import { inWorld, latch } from '../testing/world.ts'

function spoil(record) {
  record.key.fill('#')
  record.value.fill('#')
  record.headers[0].value.fill('#')
  record.headers.pop()
}

const shown = ({ key, value, headers }) => `${key} ${value} ${headers.map((header) => header.value)}`
const fields = (n) => ({ key: `k${n}`, value: `v${n}`, headers: { h: `h${n}` } })

describe('a handler that changes its record in place', () => {
  it.each([
    { kind: 'onRecord', retry: {} },
    { kind: 'onBatch', retry: {} },
    { kind: 'onRecord', ordering: 'none', retry: { via: 'topic' } },
    { kind: 'onRecord', maxBufferedBytes: 1, retry: {} },
    { kind: 'onRecord', filter: () => true, retry: {} },
  ])(
    'changes no retry, event or dead letter (%#)',
    inWorld(async ({ produce, consume, until, client }, { kind, retry, ...options }) => {
      await produce(3, fields)
      const seen = []
      const handle = async (given) => {
        for (const record of [given].flat()) {
          seen.push(shown(record))
          spoil(record)
        }
        throw new Error('No')
      }
      const consumer = await consume({
        ...options,
        [kind]: handle,
        retry: { ...retry, delaysMs: [10, 20], whenExhausted: 'dead-letter' },
      })
      await until(() => expect(consumer.metrics().handlers.deadLettered).toBe(3))
      const originals = ['k0 v0 h0', 'k1 v1 h1', 'k2 v2 h2']
      const thrice = originals.flatMap((each) => [each, each, each])
      const letters = await client.admin.listDeadLetters('billing')
      expect(seen.toSorted()).toEqual(thrice)
      expect(consumer.failures.map(({ record }) => shown(record)).toSorted()).toEqual(thrice)
      expect(letters.map(({ record }) => shown(record)).toSorted()).toEqual(originals)
    }),
  )

  it(
    'still holds back the later records of its key',
    inWorld(async ({ produce, consume, sleep, until }) => {
      await produce(2, () => fields(0))
      const first = latch()
      const consumer = await consume({ ordering: 'key', onRecord: (record) => spoil(record) ?? first.opened })
      await sleep(5000)
      expect(consumer.seen).toEqual([0])
      first.open()
      await until(() => expect(consumer.seen).toEqual([0, 1]))
    }),
  )
})

it.each(['none', 'gzip'])(
  'a value in a transfer list takes no other record with it, under compression %s',
  inWorld(async ({ cluster, consume, until }, compression) => {
    await cluster.append(
      'orders',
      Array.from({ length: 100 }, () => ({ value: 'x'.repeat(200) })),
      { compression },
    )
    const lengths = []
    await consume({
      onRecord({ value }) {
        lengths.push(value.length)
        try {
          structuredClone(value, { transfer: [value.buffer] })
        } catch {
          // From Node 21 such a transfer is refused, where Node 20 copies.
        }
      },
    })
    await until(() => expect(lengths).toEqual(Array(100).fill(200)))
  }),
)
