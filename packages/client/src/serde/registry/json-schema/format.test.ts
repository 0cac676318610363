import { expect, test } from 'vitest'
import { jsonSchemaFormat } from './format.ts'

const source = (schema, files = {}) => ({
  text: JSON.stringify(schema),
  dependencies: Object.entries(files).map(([name, file]) => ({ name, text: JSON.stringify(file) })),
})
const format = jsonSchemaFormat(true)
const read = (schema, text) => format.decoder(schema, null)(Buffer.from(text))
const draft4 = { $schema: 'http://json-schema.org/draft-04/schema#' }
const draft2020 = { $schema: 'https://json-schema.org/draft/2020-12/schema' }
const text = { definitions: { text: { type: 'string' } }, $ref: '#/definitions/text' }

test.each([
  ['a decimal step', { multipleOf: 0.01 }, 19.99, 19.995],
  ['a tiny step', { multipleOf: 1e-8 }, 1e21, 1e-9],
  ["draft 4's exclusive limit", { ...draft4, minimum: 0, exclusiveMinimum: true }, 5, 0],
  ["draft 4's inclusive limit", { ...draft4, maximum: 5, exclusiveMaximum: false }, 5, 6],
  [
    "draft 4's ids",
    { ...draft4, items: { $ref: '#text' }, definitions: { a: { id: '#text', type: 'string' } } },
    ['a'],
    [1],
  ],
  ['escaped punctuation', { pattern: '^\\p{L}\\-\\_[\\w\\-]$' }, 'é-_-', 'p{L}-_-'],
  ["Java's classes, anchors and flags", { pattern: '(?i)\\A\\p{Lower}[\\p{Digit}x]\\z' }, 'AX', 'a12'],
  ['a lone brace', { pattern: '^a}$' }, 'a}', 'a'],
  ['a pattern that JavaScript lacks', { type: 'string', pattern: '^\\h++$' }, ' ', 1],
  ['nullable beside a reference', { ...draft2020, ...text, nullable: true }, 'a', 1],
  ['a rule that a reference overrides', { ...text, maxLength: 1 }, 'ab', 1],
  ['a rule beside a reference', { ...draft2020, ...text, maxLength: 1 }, 'a', 'ab'],
  [
    'properties named like keywords',
    { properties: { id: { type: 'number' }, nullable: { const: { id: 'a' } } } },
    { nullable: { id: 'a' } },
    { id: 'a' },
  ],
  [
    'a property that every object inherits',
    { properties: { constructor: { type: 'string' } } },
    {},
    { constructor: 1 },
  ],
])('enforces %s, and no more', (_, schema, valid, invalid) => {
  const encode = format.encoder(source(schema))
  expect(read(source(schema), encode(valid))).toEqual(valid)
  expect(() => encode(invalid)).toThrow(/must/)
  expect(() => read(source(schema), JSON.stringify(invalid))).toThrow(/must/)
})

test.each([{}, { $id: 'https://other.example/cents' }])(
  'finds a reference by its name, whatever the ids are (%#)',
  (id) => {
    const schema = source(
      { $id: 'https://shop.example/order', items: { $ref: 'cents.json' } },
      { 'cents.json': { ...id, type: 'integer' } },
    )
    expect(read(schema, '[1]')).toEqual([1])
    expect(() => read(schema, '["a"]')).toThrow(/must be integer/)
  },
)

test('reads without a check when told to, or when the schema does not compile', () => {
  expect(jsonSchemaFormat(false).decoder(source({ type: 'string' }), null)(Buffer.from('1'))).toBe(1)
  expect(read(source({ $ref: '#/nowhere' }), '1')).toBe(1)
})

test('an integer beyond 2^53 is a bigint, and can be sent again', () => {
  const schema = source({ items: { type: ['number', 'string'] } })
  const json = '[-9007199254740993,9007199254740991,0.30000000000000004,"\\" 9007199254740993"]'
  const value = read(schema, json)
  expect(value).toEqual([-9007199254740993n, 9007199254740991, 0.1 + 0.2, '" 9007199254740993'])
  expect(String(format.encoder(schema)(value))).toBe(json)
})
