import fc from 'fast-check'
import * as v from 'valibot'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { jsonSerde, msgpackSerde, stringSerde } from './formats.ts'
import { validatedSerde } from './validated.ts'

const context = { topic: 'orders', role: 'value' }
const write = (serde, data) => Buffer.from(serde.serialize(data, context))
const read = (serde, bytes) => serde.deserialize(Buffer.from(bytes), context)
// JSON has no negative zero, and msgpackr renames a `__proto__` key.
const values = fc
  .jsonValue()
  .map((value) => JSON.parse(JSON.stringify(value).replaceAll('__proto__', 'proto')))

test.each([
  ['string', stringSerde(), fc.string({ unit: 'binary' })],
  ['JSON', jsonSerde(), values],
  ['MessagePack', msgpackSerde(), values],
])(
  '%s reads back what it wrote, with no promise, however much is written in between',
  (_, serde, arbitrary) => {
    const samples = fc.sample(arbitrary, { seed: 5, numRuns: 500 })
    const written = samples.map((data) => serde.serialize(data, context))
    expect(written.map((bytes) => read(serde, bytes))).toEqual(samples)
  },
)

test('text that is not UTF-8 fails, and a real replacement character does not', () => {
  expect(() => read(stringSerde(), [0x61, 0xe9])).toThrow(/not valid UTF-8/)
  expect(() => read(jsonSerde(), [0x22, 0xe9, 0x22])).toThrow(/not valid UTF-8/)
  expect(read(stringSerde(), '\ufffd')).toBe('\ufffd')
  expect(() => write(stringSerde(), 5)).toThrow(/needs a string, not a number/)
})

test('JSON accepts a byte-order mark, and names what is wrong with the rest', () => {
  expect(read(jsonSerde(), '\ufeff{"a":1}')).toEqual({ a: 1 })
  expect(() => read(jsonSerde(), '')).toThrow(/not JSON/)
  expect(() => read(jsonSerde(), '\0\0\0\0\x01{}')).toThrow(/Schema Registry format/)
  expect(() => write(jsonSerde(), () => 1)).toThrow(/cannot hold this function/)
})

test("MessagePack is the specification's, and keeps dates, bytes and 64-bit integers", () => {
  const serde = msgpackSerde()
  expect(write(serde, { a: 1, b: [true, undefined] }).toString('hex')).toBe('82a16101a16292c3c0')
  const data = { at: new Date(1_700_000_000_123), id: 2n ** 62n + 1n, raw: Buffer.from('x') }
  expect(read(serde, write(serde, data))).toEqual(data)
})

test.each(['', '82a161', '0101', 'ddffffffff', 'dfffffffff', 'dbffffffff61', 'c1'])(
  'MessagePack refuses the bytes "%s"',
  (hex) => {
    expect(() => read(msgpackSerde(), Buffer.from(hex, 'hex'))).toThrow(/not MessagePack/)
  },
)

describe.each([
  ['Zod', z.object({ id: z.string().transform(Number), items: z.array(z.number()) })],
  ['Valibot', v.object({ id: v.pipe(v.string(), v.transform(Number)), items: v.array(v.number()) })],
])('validatedSerde with %s', (_, schema) => {
  test('writes the input and reads the output, in any format', () => {
    for (const serde of [validatedSerde(schema), validatedSerde(schema, msgpackSerde())]) {
      expect(read(serde, write(serde, { id: '7', items: [1] }))).toEqual({ id: 7, items: [1] })
    }
  })

  test('names the topic and the fields that are wrong, in both directions', () => {
    const serde = validatedSerde(schema)
    expect(() => write(serde, { id: '7', items: [1, 'x'] })).toThrow(/value for topic 'orders' .* items\.1: /)
    expect(() => read(serde, JSON.stringify({ items: Array(9).fill('x') }))).toThrow(/id: .*; and 5 more$/)
  })
})

test('validatedSerde waits for an asynchronous schema, and refuses what is no schema', async () => {
  const serde = validatedSerde(z.number().refine(async (n) => n > 0, 'must be positive'))
  await expect(read(serde, '1')).resolves.toBe(1)
  await expect(serde.serialize(-1, context)).rejects.toThrow(/must be positive/)
  expect(() => validatedSerde({ type: 'object' })).toThrow(/needs a Standard Schema/)
})

test.each([
  ['string', stringSerde(), 'a\ud800', /half of a surrogate pair/],
  ['JSON', jsonSerde(), { a: [1, Number.NaN] }, /at a.1: .*NaN/],
  ['JSON', jsonSerde(), { tags: new Set(['a']) }, /at tags: .*Set/],
  ['JSON', jsonSerde(), new Map([['a', 1]]), /cannot hold a Map/],
  ['JSON', jsonSerde(), [new Date('never')], /invalid Date/],
  ['MessagePack', msgpackSerde(), { a: new Map([[{}, 1]]) }, /at a: .*objects as keys/],
  ['MessagePack', msgpackSerde(), JSON.parse('{"__proto__":1}'), /__proto__/],
  ['MessagePack', msgpackSerde(), ['\udc00'], /at 0: .*surrogate/],
])('%s refuses a value that would come back as another (%#)', (_, serde, data, message) => {
  expect(() => write(serde, data)).toThrow(message)
})

test('validatedSerde refuses a value that its format changes into an invalid one', () => {
  const schema = z.object({ at: z.date() })
  const data = { at: new Date(0) }
  expect(() => write(validatedSerde(schema), data)).toThrow(/could not be read back.* at: /)
  const packed = validatedSerde(schema, msgpackSerde())
  expect(read(packed, write(packed, data))).toEqual(data)
})

test('validatedSerde writes what the value held before an asynchronous check', async () => {
  const serde = validatedSerde(z.object({ n: z.number() }).refine(async () => true))
  const data = { n: 1 }
  const writing = serde.serialize(data, context)
  data.n = 2
  expect(String(await writing)).toBe('{"n":1}')
})
