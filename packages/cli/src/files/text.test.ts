import { expect, test } from 'vitest'
import { SAVED_FORMS } from '../testing/saved-forms.ts'
import { decodeText, readText } from './text.ts'

test.each(SAVED_FORMS)('gives the same lines wherever the chunks are cut: %s', async (_name, save) => {
  // In UTF-16 these characters hold the byte of a line feed.
  const bytes = Buffer.from(save('a é\n\u0a41\u0100\u010a 😀\nlast\n'))
  const whole = await decodeText('f', [bytes])
  expect(
    whole
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  ).toEqual(['a é', '\u0a41\u0100\u010a 😀', 'last'])
  expect(
    await decodeText(
      'f',
      [...bytes].map((byte) => Buffer.of(byte)),
    ),
  ).toBe(whole)
})

test.each([
  [Buffer.from('ok\nok\ncafé\n', 'latin1'), 'f, line 3: the text is not valid UTF-8'],
  [Buffer.from('PK\x03\x04rest'), 'f is a workbook'],
  [Buffer.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0), 'f is UTF-32'],
])('names what is wrong with bytes that are not text', async (bytes, message) => {
  await expect(decodeText('f', [bytes])).rejects.toThrow(message)
})

test('names a file that is not there', async () => {
  await expect(readText('absent.csv')).rejects.toThrow('Cannot read absent.csv: there is no such file')
})
