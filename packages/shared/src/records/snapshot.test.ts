import { isDeepStrictEqual } from 'node:util'
import { expect, test } from 'vitest'
import { snapshot } from './snapshot.ts'

class Money {
  cents = 5
}

function sample() {
  const data = {
    list: [{ n: 1n }],
    bytes: Buffer.from('a'),
    floats: new Float64Array([1.5]),
    raw: new ArrayBuffer(1),
    date: new Date(5),
    map: new Map([['a', { n: 1 }]]),
    set: new Set([1]),
    money: new Money(),
    bare: Object.create(null),
    parsed: JSON.parse('{"__proto__":{"n":1}}'),
    self: undefined,
  }
  data.self = data
  return data
}

test.each([
  ['an array', (data) => data.list[0].n++],
  ['a Buffer', (data) => data.bytes.fill(0)],
  ['a typed array', (data) => data.floats.fill(0)],
  ['an ArrayBuffer', (data) => new Uint8Array(data.raw).fill(1)],
  ['a Date', (data) => data.date.setTime(6)],
  ['a Map', (data) => data.map.get('a').n++],
  ['a Set', (data) => data.set.clear()],
  ['an instance', (data) => data.money.cents++],
  ['an object without a prototype', (data) => Object.assign(data.bare, { n: 1 })],
])('a snapshot keeps its classes, and is not reached by a change to %s', (_, change) => {
  const data = sample()
  const copy = snapshot(data)
  change(data)
  expect(isDeepStrictEqual(copy, data)).toBe(false)
  expect(isDeepStrictEqual(copy, sample())).toBe(true)
})

test('what cannot be copied is shared', () => {
  class Secret {
    #n = 1
    toJSON() {
      return this.#n
    }
  }
  const data = { secret: new Secret(), url: new URL('https://example.com/'), method: () => 1 }
  expect(JSON.stringify(snapshot(data))).toBe('{"secret":1,"url":"https://example.com/"}')
})
