import { expect, test } from 'vitest'
import { SAVED_FORMS } from '../testing/saved-forms.ts'
import { splitLines } from './lines.ts'
import { parseRecordLines } from './record-lines.ts'

async function parse(content, topic = 't') {
  const records = []
  for await (const lines of splitLines([Buffer.from(content)]))
    records.push(...parseRecordLines('f', lines, topic ?? undefined).map(({ record }) => record))
  return records
}

test.each(SAVED_FORMS)('reads a file saved with %s', async (_name, save) => {
  const text = `# orders
{"key":"a","value":" café ","partition":"1","timestampMs":5,"headers":{"h":"x"}}
{"key": 7, "value": { "id": 9007199254740993, "2": "a \\" b", "n": 1.50 }}
{"keyBase64":"/w==","value":null,"offset":"3","headers":[{"key":"h","valueBase64":"AA"}]}
`
  expect(await parse(save(text))).toEqual([
    {
      topic: 't',
      key: 'a',
      value: ' café ',
      partition: 1,
      timestampMs: 5,
      headers: [{ key: 'h', value: 'x' }],
    },
    { topic: 't', key: '7', value: '{"id":9007199254740993,"2":"a \\" b","n":1.50}' },
    { topic: 't', key: Buffer.of(255), value: null, headers: [{ key: 'h', value: Buffer.of(0) }] },
  ])
})

test.each([
  ['My orders', 'expected one JSON object a line'],
  ['[{"value":"a"}]', 'expected one JSON object a line'],
  ['{"value":"a"};', 'this is not JSON'],
  ['{"value":"a"}{"value":"b"}', 'this is not JSON: end of file expected at column 14'],
  ['{"value":"a', 'this is not JSON'],
  ['{"value":NaN}', 'this is not JSON'],
  ['{"key":"a"}', 'the record has no "value"'],
  ['{"Value":"a"}', 'a record has no field "Value"'],
  ['{"value":"a","value":"b"}', 'a record has "value" twice'],
  ['{"value":"a","partition":1.5}', '"partition" must be a whole number'],
  ['{"valueBase64":"a b!"}', '"valueBase64" is not base64'],
  ['{"value":"a","headers":[{"value":"x"}]}', '"key" must be a string'],
])('refuses %s', async (line, message) => {
  await expect(parse(`{"value":"ok"}\n\n${line}\n`)).rejects.toThrow(`f, line 3: ${message}`)
})

test('takes the topic from the line only when the command names none', async () => {
  expect(await parse('{"topic":"a","value":1}', null)).toMatchObject([{ topic: 'a' }])
  expect(await parse('{"topic":"a","value":1}', 'b')).toMatchObject([{ topic: 'b' }])
  await expect(parse('{"value":1}', null)).rejects.toThrow('the record has no "topic"')
})

test('refuses a record in Latin-1, and not a comment', async () => {
  expect(await parse(Buffer.from('# café\n{"value":"a"}', 'latin1'))).toHaveLength(1)
  await expect(parse(Buffer.from('\n{"value":"café"}', 'latin1'))).rejects.toThrow(
    'line 2: this is not UTF-8',
  )
})
