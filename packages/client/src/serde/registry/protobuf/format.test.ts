import { createRequire } from 'node:module'
import { expect, onTestFinished, test } from 'vitest'
import { protobufFormat } from './format.ts'
import { WELL_KNOWN_FILES } from './well-known.ts'

const source = (text, dependencies = []) => ({ text: `syntax = "proto3"; ${text}`, dependencies })
const read = (schema, hex, name?) => protobufFormat(name).decoder(schema, null)(Buffer.from(hex, 'hex'))
const write = (schema, data, name?) => Buffer.from(protobufFormat(name).encoder(schema)(data)).toString('hex')
const GOOGLE = [
  'any',
  'api',
  'descriptor',
  'duration',
  'empty',
  'field_mask',
  'source_context',
  'struct',
  'timestamp',
  'type',
  'wrappers',
]

test('takes every import for granted that the registry does', () => {
  const files = [...Object.keys(WELL_KNOWN_FILES), ...GOOGLE.map((name) => `google/protobuf/${name}.proto`)]
  const types = ['Api', 'Type', 'FileDescriptorProto', 'Struct'].map((name) => `google.protobuf.${name}`)
  const fields = [...types, 'google.type.Interval', 'confluent.type.Decimal'].map(
    (type, index) => `${type} f${index} = ${index + 1};`,
  )
  const schema = source(
    `${files.map((name) => `import "${name}";`).join('')} message M { ${fields.join('')} }`,
  )
  const data = { f0: { name: 'a' }, f2: { name: 'b' }, f4: { endTime: { seconds: '1' } }, f5: { scale: 2 } }
  expect(files).toHaveLength(30)
  expect(read(schema, write(schema, data))).toMatchObject(data)
})

// The bytes are those of Google's Java classes.
test.each([
  [
    'money',
    '0a0345555210ffffffffffffffefff0118fbffffffffffffffff01',
    { currencyCode: 'EUR', units: '-9007199254740993', nanos: -5 },
  ],
  ['datetime', '08e80f420308901c', { year: 2024, utcOffset: { seconds: '3600' } }],
])('reads a schema that only imports %s publicly', (name, hex, value) => {
  expect(read(source(`import public "google/type/${name}.proto";`), `00${hex}`)).toMatchObject(value)
})

test.each([
  'import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { bool pii = 50000; } message M { int32 n = 1 [(pii) = true]; }',
  'import "confluent/meta.proto"; message M { int32 n = 1 [(confluent.field_meta) = { params: [ { key: "connect.type", value: "int16" } ] }]; }',
])('options change no record (%#)', (text) => {
  expect(read(source(text), '000801')).toEqual({ n: 1 })
})

const entries = source(`package shop; message Order {
  repeated .shop.Order.LinesEntry lines = 1;
  message LinesEntry { option map_entry = true; string key = 1; .shop.Order.Line value = 2; }
  message Line { int32 n = 1; }
}`)

test('a map in the form that Java registers is a map, and its entry type counts among the indexes', () => {
  const data = { lines: { a: { n: 1 } } }
  expect(write(entries, data)).toBe('000a070a016112020801')
  expect(read(entries, '000a070a016112020801')).toEqual(data)
  expect(write(entries, { n: 1 }, 'Line')).toBe('0400020801')
})

test('a map entry with no value holds an empty message, as in Java', () => {
  expect(read(entries, '000a030a0161')).toEqual({ lines: { a: { n: 0 } } })
})

test('a symbol that the schema lacks is read as its number, and can be sent again', () => {
  const schema = source('enum State { NEW = 0; } message M { State state = 1; }')
  expect(read(schema, '000807')).toEqual({ state: 7 })
  expect(write(schema, { state: 7 })).toBe('000807')
})

test('refuses a value that it could not read back', () => {
  expect(() => write(source('message M { float f = 1; }'), { f: 1e39 })).toThrow(/M.f must be of type float/)
  expect(() => write(source('message M { string s = 1; }'), { s: '\ud800' })).toThrow(/M.s .*surrogate/)
  expect(() => write(source('message M { map<int32, int32> m = 1; }'), { m: { 4294967297: 1 } })).toThrow(
    /M.m/,
  )
})

test('a schema without the wanted message fails its records, not its look-up', () => {
  const decode = protobufFormat('Order').decoder(source('message Other {}'), null)
  expect(() => decode(Buffer.from([0]))).toThrow(/it is a Other, not a Order/)
})

test.each([
  ['the last member of a oneof', 'oneof o { int32 n = 1; int32 m = 2; }', '08011002', { m: 2 }],
  ['a message that comes in two parts', 'B b = 1;', '0a0208010a021002', { b: { n: 1, m: 2 } }],
  ['past a field of another wire type', 'int32 n = 1; int32 m = 2;', '0a0210051007', { n: 0, m: 7 }],
])('reads %s', (_, fields, hex, expected) => {
  const schema = source(`message A { ${fields} } message B { int32 n = 1; int32 m = 2; }`)
  expect(read(schema, `00${hex}`)).toEqual(expected)
})

test('a string that is cut short fails', () => {
  expect(() => read(source('message A { string s = 1; }'), '000a056162')).toThrow(/out of range/)
})

test('an older protobufjs is refused when the serde is made', () => {
  const manifest = createRequire(import.meta.url)('protobufjs/package.json')
  const { version } = manifest
  onTestFinished(() => void Object.assign(manifest, { version }))
  manifest.version = '7.6.6'
  expect(() => protobufFormat(undefined)).toThrow(/version 7.6.6.*npm install protobufjs@8/)
  manifest.version = '8.10.0'
  expect(protobufFormat(undefined).type).toBe('PROTOBUF')
})
