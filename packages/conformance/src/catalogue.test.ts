import { expect, test } from 'vitest'
import { listBrokerCases, listClientCases } from './catalogue.ts'

test('every published id has exactly one case, in order', () => {
  const sizes = {
    COMMIT: 20,
    FETCH: 8,
    STORE: 13,
    COMPACT: 10,
    EXPIRE: 7,
    DELETE: 6,
    GROUP: 15,
    NEXT: 11,
    SHARE: 35,
    TXN: 14,
    LIST: 8,
    AUTH: 10,
    WIRE: 18,
  }
  const ids = Object.entries(sizes).flatMap(([group, length]) =>
    Array.from({ length }, (_, index) => `${group}-${String(index + 1).padStart(2, '0')}`),
  )
  expect(listBrokerCases().map(({ id }) => id)).toEqual(ids)
})

test('every published client id has exactly one case, in order', () => {
  const rules = Array.from({ length: 18 }, (_, index) => `CLIENT-${String(index + 1).padStart(2, '0')}`)
  const faults = Array.from({ length: 21 }, (_, index) => `F${index + 1}`)
  expect(listClientCases().map(({ id }) => id)).toEqual([...rules, ...faults])
})
