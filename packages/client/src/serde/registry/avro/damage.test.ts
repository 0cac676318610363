import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../../../../../shared/src/testing/fuzzing.ts'
import { avroFormat } from './format.ts'

const source = (schema) => ({ text: JSON.stringify(schema), dependencies: [] })
const types = {
  flag: 'boolean',
  numbers: { type: 'array', items: 'long' },
  ratio: 'float',
  weights: { type: 'map', values: 'double' },
  state: { type: 'enum', name: 'State', symbols: ['A', 'B'] },
  hash: { type: 'fixed', name: 'Hash', size: 2 },
  raw: 'bytes',
  children: { type: 'array', items: ['null', 'string', 'Node'] },
}
const tree = source({
  type: 'record',
  name: 'Node',
  fields: Object.entries(types).map(([name, type]) => ({ name, type })),
})
const leaf = { flag: true, numbers: [-1, 2 ** 50], ratio: 0.5, weights: { a: 0.1 }, state: 'B', children: [] }
Object.assign(leaf, { hash: Buffer.from('ab'), raw: Buffer.from('xyz') })
const value = { ...leaf, children: [null, 'é', leaf] }
const bytes = avroFormat().encoder(tree)(value)
const decoderOf = (schema) => avroFormat().decoder(schema, null)

test('passes every kind of type, and blocks that state their size', () => {
  expect(decoderOf(tree)(bytes)).toEqual(value)
  expect(decoderOf(source(types.numbers))(Buffer.from('03040204020600', 'hex'))).toEqual([1, 2, 3])
})

test.each([types.numbers, types.weights, { type: 'array', items: 'null' }])(
  'refuses two billion items of %j',
  (type) => {
    expect(() => decoderOf(source(type))(Buffer.from('feffffff0f02', 'hex'))).toThrow(
      /more items than it can hold/,
    )
  },
)

test('a mutated payload fails, or decodes to no more than its bytes can hold', () => {
  const decode = decoderOf(tree)
  const junk = fc.array(fc.oneof(fc.constant(0xfe), fc.nat(255)), { maxLength: 6 })
  const property = fc.property(fc.nat(bytes.length), junk, (at, added) => {
    try {
      return (
        JSON.stringify(decode(Buffer.from([...bytes.subarray(0, at), ...added, ...bytes.subarray(at + 1)])))
          .length < 2000
      )
    } catch (error) {
      return error instanceof Error
    }
  })
  fc.assert(property, { seed: 8, numRuns: 3000 * FUZZ_FACTOR })
})
