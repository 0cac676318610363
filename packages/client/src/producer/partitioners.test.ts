import { expect, test } from 'vitest'
import { PARTITIONERS, type PartitionerName } from './partitioners.ts'

const keys = Array.from({ length: 3000 }, (_, index) => `key-${index}`)
const place = (name: PartitionerName, key: string | Uint8Array | null, count: number) =>
  PARTITIONERS[name]({ topic: 't', key, value: null }, count)

test.each(Object.keys(PARTITIONERS) as PartitionerName[])(
  '%s places a string as it does its UTF-8',
  (name) => {
    for (const key of ['', 'a', 'clé', '😀'.repeat(128), '€'.repeat(256), 'x'.repeat(5000), '\ud800'])
      expect(place(name, key, 997)).toBe(place(name, Buffer.from(key), 997))
    expect(place(name, null, 997)).toBeNull()
  },
)

test('under consistent hashing, growth moves a fair share of keys and only to the new partition', () => {
  for (const count of [1, 5, 12]) {
    const moved = keys.filter(
      (key) => place('consistent-hash', key, count) !== place('consistent-hash', key, count + 1),
    )
    expect(new Set(moved.map((key) => place('consistent-hash', key, count + 1)))).toEqual(new Set([count]))
    expect((moved.length / keys.length) * (count + 1)).toBeCloseTo(1, 0)
  }
})
