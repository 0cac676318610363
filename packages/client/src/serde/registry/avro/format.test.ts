import avsc from 'avsc'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { avroFormat } from './format.ts'

const source = (schema) => ({ text: schema.text ?? JSON.stringify(schema), dependencies: [] })
const record = (fields, more = {}) => ({ type: 'record', name: 'Order', fields, ...more })
const having = (type, more = {}) => record([{ name: 'a', type, ...more }])
const write = (schema, data, options?) =>
  Buffer.from(avroFormat(options).encoder(source(schema))(data)).toString('hex')
const read = (writer, hex, reader?, options?) =>
  avroFormat(options).decoder(source(writer), reader ? source(reader) : null)(Buffer.from(hex, 'hex'))

describe('longs', () => {
  // The bytes are those of Java's Avro 1.12.
  test.each([
    [-65, '8101'],
    [-(2 ** 52) - 1, '8180808080808010'],
    [-5000000000000001, '818084fea6dee111'],
    [Number.MAX_SAFE_INTEGER, 'feffffffffffff1f'],
    [Number.MIN_SAFE_INTEGER, 'fdffffffffffff1f'],
    [2n ** 53n, '8080808080808020'],
    [-(2n ** 53n), 'ffffffffffffff1f'],
    [2n ** 55n, '808080808080808001'],
    [2n ** 63n - 1n, 'feffffffffffffffff01'],
    [-(2n ** 63n), 'ffffffffffffffffff01'],
  ])('%s is %s', (value, hex) => {
    expect([write('long', value), write('long', BigInt(value)), read('long', hex)]).toEqual([hex, hex, value])
  })

  test('every long comes back, also from a union', () => {
    const schema = ['null', 'long']
    const longs = fc.tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 63n))
    const comesBack = (value) => BigInt(read(schema, write(schema, value))) === value
    fc.assert(
      fc.property(longs, ([value, shift]) => comesBack(value >> shift)),
      { seed: 1, numRuns: 500 },
    )
  })
})

test("writes avsc's bytes, and reads its values", () => {
  const schema = record(
    [
      ...['boolean', 'int', 'float', 'double', 'string', 'bytes', ['null', 'string'], ['int', 'long']],
      { type: 'array', items: { type: 'map', values: { type: 'fixed', name: 'Hash', size: 200 } } },
      { type: 'enum', name: 'State', symbols: ['A', 'B'] },
    ].map((type, index) => ({ name: `f${index}`, type })),
  )
  const type = avsc.Type.forSchema(schema)
  for (let run = 0; run < 20; run++) {
    const bytes = type.toBuffer(type.random())
    expect(read(schema, bytes.toString('hex'))).toEqual(type.fromBuffer(bytes))
    expect(write(schema, type.fromBuffer(bytes))).toBe(bytes.toString('hex'))
  }
})

const inner = (name, more = {}) => record([{ name: 'n', type: 'int' }], { name, ...more })

test.each([
  [
    "a default of a union's second branch",
    having(['string', 'null'], { default: null }),
    '000261',
    { a: 'a' },
  ],
  ['a default of the wrong type', having('int', { default: 'none' }), '02', { a: 1 }],
  ['an order in capitals', having('int', { order: 'IGNORE' }), '02', { a: 1 }],
  ['a field name beyond ASCII', record([{ name: 'größe', type: 'int' }]), '02', { größe: 1 }],
  [
    'a hyphen in a namespace',
    [inner('A', { namespace: 'my-db' }), inner('B')],
    '0002',
    { 'my-db.A': { n: 1 } },
  ],
  ['any symbol', { type: 'enum', name: 'E', symbols: ['toString', 'a-b'] }, '02', 'a-b'],
  [
    'a name inside an object',
    record([
      { name: 'a', type: inner('A') },
      { name: 'b', type: { type: 'A' } },
    ]),
    '0204',
    { a: { n: 1 }, b: { n: 2 } },
  ],
  [
    'a name of no namespace inside one',
    { ...having(inner('A', { namespace: '' })), namespace: 'shop' },
    '02',
    { a: { n: 1 } },
  ],
  [
    'any map key',
    { type: 'map', values: 'int' },
    '02125f5f70726f746f5f5f0200',
    JSON.parse('{"__proto__":1}'),
  ],
])('reads and writes a schema with %s', (_, schema, hex, value) => {
  expect(JSON.stringify(read(schema, hex))).toBe(JSON.stringify(value))
  expect(write(schema, value)).toBe(hex)
})

test('ignores bytes after the value, as Java does', () => {
  expect(read('int', '02ffff')).toBe(1)
})

describe('resolution', () => {
  const empty = record([])
  const states = (symbols, more = {}) => ({ type: 'enum', name: 'State', symbols, ...more })
  const longest = {
    text: JSON.stringify(having('long', { default: 0 })).replace(':0', ':9223372036854775807'),
  }

  test.each([
    ['the same type before a promotion', 'int', '02', ['double', 'int'], { int: 1 }],
    ['a long as a float', 'long', '82808010', 'float', 2 ** 24],
    ['text as bytes', 'string', '0261', ['null', 'bytes'], Buffer.from('a')],
    ['a renamed record', inner('old.A'), '02', ['null', inner('new.B')], { n: 1 }],
    ['a renamed field', inner('Order'), '02', having('long', { aliases: ['n'] }), { a: 1 }],
    ["an enum's default", states(['A', 'B']), '02', states(['C', 'A'], { default: 'C' }), 'C'],
    [
      "a default of a union's second branch",
      empty,
      '',
      having(['null', 'string'], { default: 'null' }),
      { a: 'null' },
    ],
    ['a default of bytes', empty, '', having('bytes', { default: 'ÿ' }), { a: Buffer.from([255]) }],
    ['the largest default', empty, '', longest, { a: 2n ** 63n - 1n }],
  ])('takes %s', (_, writer, hex, reader, value) => {
    expect(read(writer, hex, reader)).toEqual(value)
  })

  test.each([
    [['string', 'null'], 'string', '000261', 'a', /has a null where the reader's schema has a string/],
    [states(['A', 'B']), states(['A']), '00', 'A', /State has no symbol B/],
  ])('fails only the records that use what the reader lacks (%#)', (writer, reader, hex, value, message) => {
    expect(read(writer, hex, reader)).toBe(value)
    expect(() => read(writer, '02', reader)).toThrow(message)
  })

  test('writes the default of a field that is left out, and gives each record its own', () => {
    const schema = having({ type: 'array', items: 'int' }, { default: [1] })
    expect(write(schema, {})).toBe('020200')
    const decode = avroFormat().decoder(source(empty), source(schema))
    decode(Buffer.alloc(0)).a.push(2)
    expect(decode(Buffer.alloc(0))).toEqual({ a: [1] })
  })
})

test.each([
  ['long', 2 ** 53, /a must be an integer of 64 bits/],
  ['long', 2n ** 63n, /a must be an integer of 64 bits/],
  ['float', 1e39, /range of a float/],
  ['string', '\ud800', /surrogate/],
  ['string', undefined, /a is missing/],
  [{ type: 'map', values: 'int' }, new Map([['a', 1]]), /a must be a plain object/],
  [{ type: 'array', items: ['null', 'int'] }, [1, 'x'], /a.1 must be of one of the types null, int/],
  [{ type: 'enum', name: 'E', symbols: ['A'] }, 'toString', /one of A/],
  [['int', 'long'], 1, /only key names its type: int, long/],
])('refuses a value that would not come back (%#)', (type, a, message) => {
  expect(() => write(having(type), { a })).toThrow(message)
})

describe("avsc's options", () => {
  class Timestamp extends avsc.types.LogicalType {
    _fromValue = (value) => new Date(value)
    _toValue = (date) => +date
    _resolve = (type) => (type.typeName === 'string' ? this._fromValue : undefined)
  }
  const logicalTypes = { 'timestamp-millis': Timestamp }
  const at = having([{ type: 'long', logicalType: 'timestamp-millis' }, 'null'], { default: 2 })

  test('logical types convert values, defaults and older types', () => {
    const written = [new Date(1), null, undefined].map((a) => write(at, { a }, { logicalTypes }))
    expect(written).toEqual(['0002', '02', '0004'])
    const older = [
      [at, '0002'],
      [record([]), ''],
      [having('string'), write('string', new Date(3).toISOString())],
    ]
    expect(older.map(([writer, hex]) => read(writer, hex, at, { logicalTypes }).a)).toEqual(
      [1, 2, 3].map((ms) => new Date(ms)),
    )
  })

  test('a schema of bytes has no length prefix under a logical type either', () => {
    class Hex extends avsc.types.LogicalType {
      _fromValue = (bytes) => bytes.toString('hex')
      _toValue = (text) => Buffer.from(text, 'hex')
    }
    const schema = { type: 'bytes', logicalType: 'hex' }
    const options = { logicalTypes: { hex: Hex } }
    expect(write(schema, '04d2', options)).toBe('04d2')
    expect(read(schema, '04d2', null, options)).toBe('04d2')
  })

  test('a custom long replaces the built-in one', () => {
    const long = avsc.types.LongType.__with({
      fromBuffer: (bytes) => bytes.readBigInt64LE(),
      toBuffer: (value) => Buffer.from(BigInt64Array.of(value).buffer),
      fromJSON: BigInt,
      toJSON: Number,
      isValid: (value) => typeof value === 'bigint',
      compare: (a, b) => Number(a - b),
    })
    const options = { registry: { long } }
    const schema = having(['null', 'long'])
    expect(read(schema, write(schema, { a: -5n }, options), null, options)).toEqual({ a: -5n })
  })
})
