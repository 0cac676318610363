import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../../../../shared/src/testing/fuzzing.ts'
import { decodeFile, encodeFile } from './file-format.ts'
import { folderName } from './folder-name.ts'

const owner = { groupId: 'billing', instanceId: 'eu-1' }
const fixture = (name) => readFileSync(new URL(`./fixtures/${name}`, import.meta.url))
const file = fixture('offsets-v1.json')
const ids = { clusterId: 'MkU3OEVBNTcwNTJENDM2Qg', topicId: 'n1Ck4tPuQzWmx0bGq7Ue2A' }
const valid = {
  kind: 'valid',
  entries: new Map([
    [
      'orders-0',
      {
        topic: 'orders',
        partition: 0,
        nextOffset: 9007199254740993n,
        leaderEpoch: 4,
        metadata: 'café',
        ...ids,
      },
    ],
    ['orders-1', { topic: 'orders', partition: 1, nextOffset: 0n }],
  ]),
}

test('reads and writes the version 1 fixture', () => {
  expect(decodeFile(owner, file)).toEqual(valid)
  expect(encodeFile(owner, valid.entries)).toBe(file.toString().replaceAll('\r', ''))
})

test('folder names stay what they were', () => {
  expect(['billing.eu-1', 'Billing', 'host:80/a', 'con'].map(folderName)).toMatchInlineSnapshot(`
    [
      "billing.eu-1",
      "billing~ab61cd928193ba4153ca",
      "host_80_a~83e4707f173383afe4da",
      "con~dad45e82eb69ae12b189",
    ]
  `)
})

test('a newer version is foreign, not damaged', () => {
  expect(decodeFile(owner, fixture('offsets-v2.json'))).toEqual({
    kind: 'foreign',
    reason: expect.stringMatching(/version 2/),
  })
})

test.each([
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['a byte-order mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  [
    'other key order',
    (text) => Buffer.from(JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).reverse()))),
  ],
])('a copy saved with %s is still valid', (_, resave) => {
  expect(decodeFile(owner, resave(file.toString()))).toEqual(valid)
})

test('every truncation is damage', () => {
  for (let end = 0; end <= file.lastIndexOf('}'); end++)
    expect(decodeFile(owner, file.subarray(0, end)).kind).toBe('damaged')
})

test.each(['null', '[]', '5', '{}', '"x"', '['.repeat(100_000), '\0'.repeat(4096)])(
  'other content is damage (%#)',
  (text) => {
    expect(decodeFile(owner, Buffer.from(text)).kind).toBe('damaged')
  },
)

test('a mutated file is damaged or means the same', () => {
  const edit = fc.tuple(
    fc.nat(file.length),
    fc.nat(3),
    fc.oneof(
      fc.uint8Array({ maxLength: 2 }),
      fc.nat(99).map((n) => Buffer.from(`${n}`)),
    ),
  )
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    let bytes = file
    for (const [at, removed, added] of edits)
      bytes = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)])
    const content = decodeFile(owner, bytes)
    if (content.kind !== 'damaged') expect(content).toEqual(valid)
  })
  fc.assert(property, { seed: 31, numRuns: 3000 * FUZZ_FACTOR })
})
