const BOM = '\uFEFF'
const crlf = (text: string): string => text.replaceAll('\n', '\r\n')
const utf16 = (text: string): Buffer => Buffer.from(text, 'utf16le')

/** Ways in which editors and shells save the same lines. */
export const SAVED_FORMS: [name: string, save: (text: string) => string | Buffer][] = [
  ['plain', (text) => text],
  ['a byte-order mark', (text) => BOM + text],
  ['CRLF', crlf],
  ['doubled CR', (text) => text.replaceAll('\n', '\r\r\n')],
  ['CR alone', (text) => text.replaceAll('\n', '\r')],
  ['mixed line ends', (text) => text.replace('\n', '\r\n')],
  ['no final line end', (text) => text.trimEnd()],
  ['blank lines', (text) => `\n  \n${text.replaceAll('\n', '\n\n')}\t\n`],
  ['stray spaces', (text) => text.replace(/^.+$/gm, '  $& \t')],
  ["PowerShell's UTF-16", (text) => utf16(BOM + crlf(text))],
  ['big-endian UTF-16', (text) => utf16(BOM + text).swap16()],
]
