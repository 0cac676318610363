import { KafkaError } from '@tidemark/shared'
import { expect, it } from 'vitest'
import { range } from '../../../../../shared/src/testing/numbers.ts'
import { inWorld } from '../testing/world.ts'

const parse = (bytes) => ({ customer: Number(bytes) % 4 })
const ordering = ({ value }) => value.customer

it.each(['at once', 'later', 'after an outage'])(
  'an ordering function keeps each of its keys in order, with a serde that answers %s',
  inWorld(async ({ produce, consume, sleep, until }, when) => {
    await produce(40, (n) => ({ key: `${n}` }))
    let decodings = 0
    async function later(bytes) {
      await sleep(Number(bytes) % 3)
      if (when === 'after an outage' && decodings === 6)
        throw new KafkaError('TIMED_OUT', 'No registry', { retriable: true })
      return parse(bytes)
    }
    const running = new Set()
    const done = [[], [], [], []]
    let most = 0
    await consume({
      value: { deserialize: (bytes) => ++decodings && (when === 'at once' ? parse(bytes) : later(bytes)) },
      ordering,
      async onRecord({ offset, value }) {
        most = Math.max(most, running.add(offset).size)
        await sleep(100 - Number(offset))
        running.delete(offset)
        done[value.customer].push(Number(offset))
      },
    })
    await until(() => expect(done).toEqual(range(0, 4).map((key) => range(0, 10).map((n) => 4 * n + key))))
    expect([most, decodings]).toEqual([4, when === 'after an outage' ? 41 : 40])
  }),
)

it(
  'a record with no usable key is given up unhandled, unless a filter leaves it out',
  inWorld(async ({ produce, consume, until, committed }) => {
    await produce(5)
    const consumer = await consume({
      value: {
        deserialize: (bytes) => JSON.parse(['{"customer":1}', 'null', '{', '{"customer":{}}', 'null'][bytes]),
      },
      ordering,
      filter: ({ offset }) => offset !== 4n,
      retry: { whenExhausted: 'skip' },
    })
    await until(() => expect(committed()).toBe(5n))
    expect(consumer.seen).toEqual([0])
    expect(consumer.failures.map(({ record, action }) => [record.offset, action])).toEqual(
      [1n, 2n, 3n].map((offset) => [offset, 'skip']),
    )
  }),
)
