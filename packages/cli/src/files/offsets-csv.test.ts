import { expect, test } from 'vitest'
import { SAVED_FORMS } from '../testing/saved-forms.ts'
import { formatOffsetsCsv, parseOffsetsCsv } from './offsets-csv.ts'
import { decodeText } from './text.ts'

const PLAIN = 'orders,0,5\norders,1,9007199254740993\n'
const HEADED = `topic,partition,offset\n${PLAIN}`
const EXPECTED = [
  { groupId: null, topic: 'orders', partition: 0, nextOffset: 5n },
  { groupId: null, topic: 'orders', partition: 1, nextOffset: 9007199254740993n },
]

const parse = (text, note = () => undefined) =>
  parseOffsetsCsv('f.csv', text, note).map(({ line, ...row }) => row)

test.each(SAVED_FORMS)('reads a file saved with %s', (_name, save) => {
  for (const text of [PLAIN, HEADED])
    expect(parse(decodeText('f', Buffer.from(save(text))))).toEqual(EXPECTED)
})

test.each([
  ['semicolons', HEADED.replaceAll(',', ';')],
  ['tabs', PLAIN.replaceAll(',', '\t')],
  ['bars', PLAIN.replaceAll(',', '|')],
  ["Excel's sep line", `sep=;\n${PLAIN.replaceAll(',', ';')}`],
  ['spaces around cells', HEADED.replaceAll(',', ' , ')],
  ['every cell quoted', HEADED.replace(/[^,\n]+/g, '"$&"')],
  ['a title', `Offsets of billing, March 2025\n\n${PLAIN}`],
  ['padded titles', `Offsets,,\nExported,2025-03-01,\n,,\n${HEADED}`],
  ['comments', `# before the release\n${PLAIN}# end\n`],
  ['other headings', `Topic Name,PARTITION,New-Offset\n${PLAIN}`],
  ['columns in another order', 'offset,topic,partition\n5,orders,0\n9007199254740993,orders,1\n'],
  ['more columns', ',topic,partition,offset,why\n0,orders,0,5,\n1,orders,1,9007199254740993,late\n'],
  ['empty columns on both sides', HEADED.replace(/^.+$/gm, ',$&,,')],
  ['two files joined', HEADED + HEADED],
  ['numbers kept as text', 'orders,0,\'5\norders,1,="9007199254740993"\n'],
])('reads %s', (_name, text) => {
  expect(parse(text)).toEqual(EXPECTED)
})

test('says which lines it took for a title', () => {
  const notes = []
  parse(`\nMy offsets\n${PLAIN}`, (note) => notes.push(note))
  expect(notes).toEqual(['f.csv, line 2: skipped as a title'])
})

test.each([
  ['orders,0,5\n\norders,1,9.0072E+15', 'line 3: the offset "9.0072E+15" has an exponent'],
  ['orders;0;9,0072E+15', 'line 1: the offset "9,0072E+15" has an exponent'],
  ['orders,0,"1,234"', 'line 1: the offset "1,234" has a separator'],
  ['orders;0;1.234', 'line 1: the offset "1.234" has a separator'],
  ['orders,0,1\u00a0234', 'has a separator'],
  ['orders,0,5.0', 'has a separator or decimals'],
  ['orders,0,5\norders,1,1,234', 'line 2: there are 4 columns, not 3'],
  ['orders,0,-1', 'line 1: the offset "-1" is negative'],
  ['orders,0,9223372036854775808', 'above the largest'],
  ['orders,0,#DIV/0!', 'is not a whole number'],
  ['orders,0,5\norders,1,', 'line 2: the offset is missing'],
  ['orders,,5', 'line 1: the partition is missing'],
  ['orders,0\norders,1,5', 'line 1: expected topic,partition,offset'],
  ['orders 0 5\norders,1,5', 'line 1: expected topic,partition,offset'],
  ['orders;0;5\norders,1,5\norders,2,5', 'line 1: expected topic,partition,offset'],
  ['orders,0,5\norders,0,6', 'line 2: orders-0 has another offset on line 1'],
  ['Thema,Teil,Versatz\norders,0,5', 'A header row must name the columns'],
  ['topic,partition,current-offset,new-offset\norders,0,5,6', 'two columns could be the offset'],
  ['my orders,0,5', '"my orders" is not a topic name'],
  ['orders,0,5\n"orders,1,5\n', 'line 2: a quotation mark'],
  ['topic,partition,offset\n', 'has a header but no offsets'],
  ['', 'holds no offsets'],
])('refuses %j', (text, message) => {
  expect(() => parse(text)).toThrow(message)
})

test('keeps any group name, and lets none start a formula', () => {
  const names = [
    'billing',
    'a,b',
    'a;b;c;d',
    'say "hi"',
    ' spaced ',
    '#1',
    'two\nlines',
    '=SUM(A1)',
    "'=x",
    "'plain",
    '@a',
    '-b',
    '+c',
    '\t=d',
    'é',
  ]
  const rows = names.map((groupId) => ({
    groupId,
    topic: 'orders',
    partition: 0,
    nextOffset: 2n ** 63n - 1n,
  }))
  const text = formatOffsetsCsv(rows, true)
  expect(text).not.toMatch(/^"?\s*[=+\-@]/m)
  expect(parse(text)).toEqual(rows)
})
