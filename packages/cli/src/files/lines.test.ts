import { expect, test } from 'vitest'
import { SAVED_FORMS } from '../testing/saved-forms.ts'
import { splitLines } from './lines.ts'

async function linesOf(chunks) {
  const lines = []
  for await (const page of splitLines(chunks)) lines.push(...page)
  return lines
}

test.each(SAVED_FORMS)('gives the same lines wherever the chunks are cut: %s', async (_name, save) => {
  // In UTF-16 these characters hold the byte of a line feed.
  const bytes = Buffer.from(save('a é\n\u0a41\u0100\u010a 😀\nlast\n'))
  const whole = await linesOf([bytes])
  const texts = whole.map((line) => String(line.bytes).replace(/^[ \t]+|[ \t]+$/g, ''))
  expect(texts.filter(Boolean)).toEqual(['a é', '\u0a41\u0100\u010a 😀', 'last'])
  expect(await linesOf([...bytes].map((byte) => Buffer.of(byte)))).toEqual(whole)
})

test.each(['', 'a'])('takes the short input %j', async (text) => {
  expect((await linesOf([Buffer.from(text)])).map(({ bytes }) => String(bytes))).toEqual([...text])
})
