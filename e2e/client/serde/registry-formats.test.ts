import { SchemaRegistry as PeerRegistry } from '@kafkajs/confluent-schema-registry'
import { schemaRegistry } from '@tidemark/client'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { FakeRegistry } from './testing/fake-registry.ts'

const context = { topic: 'orders', role: 'value' }
let fake: FakeRegistry
let registry: ReturnType<typeof schemaRegistry>
beforeEach(async () => {
  fake = await FakeRegistry.start()
  registry = schemaRegistry({ url: fake.url })
})
afterEach(async () => {
  await registry.close()
  fake.close()
})

const write = async (serde, data) => serde.serialize(data, context)
const read = async (serde, bytes) => serde.deserialize(bytes, context)
const record = (name, fields) => ({ type: 'record', name, namespace: 'shop', fields })
const json = JSON.stringify

describe.each([
  {
    format: 'avro',
    type: 'AVRO',
    name: 'shop.Money',
    money: json(record('Money', [{ name: 'cents', type: 'int' }])),
    schema: json(
      record('Order', [
        { name: 'id', type: 'string' },
        { name: 'total', type: 'shop.Money' },
      ]),
    ),
  },
  {
    format: 'protobuf',
    type: 'PROTOBUF',
    name: 'money.proto',
    money: 'syntax = "proto3"; package shop; message Money { int32 cents = 1; }',
    schema:
      'syntax = "proto3"; package shop; import "money.proto"; message Order { string id = 1; Money total = 2; }',
  },
  {
    format: 'jsonSchema',
    type: 'JSON',
    name: 'https://shop.example/money',
    money: json({
      $id: 'https://shop.example/money',
      type: 'object',
      properties: { cents: { type: 'integer' } },
    }),
    schema: json({
      type: 'object',
      properties: { id: { type: 'string' }, total: { $ref: 'https://shop.example/money' } },
    }),
  },
])('$format, with a reference', ({ format, type, name, money, schema }) => {
  const references = [{ name, subject: 'money', version: 1 }]
  const order = { id: 'o-é', total: { cents: -5 } }
  beforeEach(() => void fake.register('money', { schemaType: type, schema: money }))

  test('@kafkajs/confluent-schema-registry reads what we write', async () => {
    const bytes = await write(registry[format]({ schema, references }), order)
    expect(bytes.toString('hex', 0, 5)).toBe('0000000002')
    expect(await new PeerRegistry({ host: fake.url }).decode(bytes)).toEqual(order)
  })

  test('we read what @kafkajs/confluent-schema-registry writes', async () => {
    const peer = new PeerRegistry({ host: fake.url })
    const { id } = await peer.register({ type, schema, references }, { subject: 'orders-value' })
    expect(await read(registry[format](), await peer.encode(id, order))).toEqual(order)
  })

  test('a wrong field is named, and damaged bytes fail', async () => {
    const serde = registry[format]({ schema, references })
    await expect(write(serde, { id: 'o', total: { cents: 'many' } })).rejects.toThrow(
      /match schema 2: .*total.cents/,
    )
    const bytes = await write(serde, order)
    await expect(read(serde, bytes.subarray(0, -1))).rejects.toThrow(
      /value for topic 'orders' does not match schema 2/,
    )
    await expect(read(serde, Buffer.from('{"id":1}'))).rejects.toThrow(/zero byte and schema id/)
  })

  test('a send that waits for its schema writes what the value held when it was given', async () => {
    const serde = registry[format]({ schema, references })
    const reused = { id: 'o', total: { cents: 0 } }
    const sends = [1, 2].map((cents) => write(serde, Object.assign(reused.total, { cents }) && reused))
    reused.id = 'later'
    const values = await Promise.all(sends.map(async (bytes) => read(serde, await bytes)))
    expect(values).toEqual([1, 2].map((cents) => ({ id: 'o', total: { cents } })))
  })

  test('a header can name the schema, by its id or its GUID', async () => {
    const bytes = await write(registry[format]({ schema, references }), order)
    const guid = '00112233-4455-6677-8899-aabbccddeeff'
    fake.intercept = ({ url }) =>
      url === `/schemas/guids/${guid}` ? [200, { schema, schemaType: type, references }] : undefined
    const indexes = format === 'protobuf' ? '00' : ''
    for (const prefix of ['0000000002', `01${guid.replaceAll('-', '')}`]) {
      const headers = [{ key: '__value_schema_id', value: Buffer.from(prefix + indexes, 'hex') }]
      const payload = bytes.subarray(5 + indexes.length / 2)
      expect(await registry[format]().deserialize(payload, { ...context, headers })).toEqual(order)
    }
  })

  test('a schema that does not compile is not registered', async () => {
    await expect(write(registry[format]({ schema }), order)).rejects.toThrow(
      /Cannot use the schema for subject/,
    )
    expect(fake.requests).toEqual([])
  })
})

test('a send that waits keeps the classes of its value', async () => {
  class Price {
    currency = 'EUR'
    #cents = 5
    toJSON() {
      return `${this.#cents} ${this.currency}`
    }
  }
  const serde = registry.jsonSchema({ schema: {} })
  const changed = { at: new Date(0), link: new URL('https://shop.example/'), raw: Buffer.from([1]) }
  const sends = [new Price(), changed].map((value) => write(serde, value))
  changed.at.setTime(1)
  changed.raw.fill(2)
  expect(await Promise.all(sends.map(async (bytes) => read(serde, await bytes)))).toEqual([
    '5 EUR',
    { at: '1970-01-01T00:00:00.000Z', link: 'https://shop.example/', raw: { type: 'Buffer', data: [1] } },
  ])
})

describe('Avro', () => {
  const id = { name: 'id', type: 'string' }

  test("converts old records to the reader's schema", async () => {
    const old = await write(registry.avro({ schema: record('Order', [id, { name: 'gone', type: 'int' }]) }), {
      id: 'o',
      gone: 1,
    })
    const reader = registry.avro({
      schema: record('Order', [id, { name: 'note', type: ['null', 'string'], default: null }]),
    })
    expect(await read(reader, old)).toEqual({ id: 'o', note: null })
    const strict = registry.avro({ schema: record('Order', [{ name: 'needed', type: 'int' }]) })
    await expect(read(strict, old)).rejects.toThrow(/schema 1: it lacks the field needed/)
  })

  test('writes primitive schemas, and bytes with no length', async () => {
    expect((await write(registry.avro({ schema: 'string' }), 'a')).toString('hex')).toBe('00000000010261')
    const bytes = await write(registry.avro({ schema: '"bytes"' }), Buffer.from('a'))
    expect(bytes.toString('hex')).toBe('000000000261')
    expect(await read(registry.avro(), bytes)).toEqual(Buffer.from('a'))
  })

  test("passes avsc's options on", async () => {
    const bytes = await write(registry.avro({ schema: ['null', 'string'] }), 'a')
    expect(await read(registry.avro({ typeOptions: { wrapUnions: true } }), bytes)).toEqual({ string: 'a' })
  })

  test('refuses a record of another format', async () => {
    const bytes = await write(registry.jsonSchema({ schema: { type: 'string' } }), 'a')
    await expect(read(registry.avro(), bytes)).rejects.toThrow(/type is JSON, and this serde is for AVRO/)
  })
})

describe('Protobuf', () => {
  const schema = `syntax = "proto3"; package shop.v1; import "google/protobuf/timestamp.proto";
    enum State { NEW = 0; PAID = 1; }
    message First { int32 n = 1; }
    message Order {
      map<string, uint32> counts = 1; int64 big = 2; State state = 3; repeated double weights = 4; bytes raw = 5;
      google.protobuf.Timestamp placed_at = 6; oneof payer { string card = 7; bool cash = 8; }
      message Line { int32 n = 1; } message Note { int32 n = 1; }
    }`
  const serde = (messageName?) => registry.protobuf({ schema, messageName })

  test.each([
    [undefined, '00'],
    ['shop.v1.Order.Line', '040200'],
    ['Note', '040202'],
  ])('writes the indexes of message %s as %s', async (name, indexes) => {
    const bytes = await write(serde(name), { n: 1 })
    expect(bytes.toString('hex', 5)).toBe(`${indexes}0801`)
    expect(await read(serde(), bytes)).toEqual({ n: 1 })
  })

  test('loses nothing of any kind of field, and writes again what it read', async () => {
    const order = {
      counts: { a: 2 ** 32 - 1 },
      state: 'PAID',
      weights: [0.1],
      raw: Buffer.from('x'),
      cash: true,
    }
    const bytes = await write(serde('Order'), { ...order, big: -(2n ** 63n), placedAt: { seconds: 5 } })
    const decoded = await read(serde(), bytes)
    expect(decoded).toEqual({ ...order, big: '-9223372036854775808', placedAt: { seconds: '5', nanos: 0 } })
    expect(await read(serde(), await write(serde('Order'), decoded))).toEqual(decoded)
  })

  test('keeps 64-bit and boolean map keys', async () => {
    const maps = registry.protobuf({
      schema: 'syntax = "proto3"; message M { map<int64, int32> a = 1; map<bool, int32> b = 2; }',
    })
    const data = { a: { '-12': 1 }, b: { false: 2 } }
    expect(await read(maps, await write(maps, data))).toEqual(data)
  })

  test.each([
    [{ placed_at: {} }, /Order.placed_at is not a field.*placedAt/],
    [{ placedAt: new Date(0) }, /placedAt must be an object/],
    [{ big: 2n ** 63n }, /big must be of type int64/],
    [{ big: 1.5 }, /big must be of type int64/],
    [{ counts: { a: -1 } }, /counts must be of type uint32/],
    [{ state: 'LOST' }, /one of NEW, PAID/],
    [{ weights: 1 }, /must be an array/],
    [{ raw: 'text' }, /raw must be of type bytes/],
    [{ card: 'x', cash: true }, /payer: multiple values/],
  ])('refuses what protobufjs would drop or coerce (%#)', async (data, message) => {
    await expect(write(serde('Order'), data)).rejects.toThrow(message)
  })

  test('refuses an unknown name, another message than the named one, and indexes that name none', async () => {
    await expect(write(serde('Nope'), {})).rejects.toThrow(/no message Nope, only shop.v1.First, /)
    await expect(read(serde('Order'), await write(serde(), {}))).rejects.toThrow(
      /a shop.v1.First, not a shop.v1.Order/,
    )
    await expect(read(serde(), Buffer.from('000000000102120801', 'hex'))).rejects.toThrow(
      /indexes name no message/,
    )
  })
})

describe('JSON Schema', () => {
  test.each([
    ['http://json-schema.org/draft-04/schema#', { id: 'old', items: [{ type: 'string' }] }],
    ['http://json-schema.org/draft-07/schema#', { 'connect.index': 0, items: [{ type: 'string' }] }],
    ['https://json-schema.org/draft/2019-09/schema', { items: [{ type: 'string' }] }],
    ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [{ type: 'string' }] }],
  ])('enforces %s on the JSON form, in both directions', async ($schema, rest) => {
    const serde = registry.jsonSchema({ schema: { $schema, ...rest } })
    expect(await read(serde, await write(serde, [new Date(0)]))).toEqual(['1970-01-01T00:00:00.000Z'])
    await expect(write(serde, [1])).rejects.toThrow(/must be string/)
    await expect(read(serde, Buffer.from('\0\0\0\0\x01[1]'))).rejects.toThrow(/must be string/)
  })
})
