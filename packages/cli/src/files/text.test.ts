import { expect, test } from 'vitest'
import { decodeText, readSecretFile, readText } from './text.ts'

test.each([
  ['Latin-1', Buffer.from('ok\r\nok\rcafé\n', 'latin1'), 3],
  ['a workbook', Buffer.from('PK\x03\x04\x14\x00'), 1],
  ['UTF-16 without its mark', Buffer.from('a,0,1', 'utf16le'), 1],
  ['UTF-32', Buffer.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0), 1],
])('names the line at which %s stops being text', (_name, bytes, line) => {
  expect(() => decodeText('f', bytes)).toThrow(`f, line ${line}: this is not UTF-8 text`)
})

test('keeps a replacement character that the file really holds', () => {
  expect(decodeText('f', Buffer.from('a\uFFFD'))).toBe('a\uFFFD')
})

test('names a file that is not there', async () => {
  await expect(readText('absent.csv')).rejects.toThrow('Cannot read absent.csv: there is no such file')
  await expect(readSecretFile('keys/absent.pem')).rejects.toThrow('Cannot read keys/absent.pem')
})
