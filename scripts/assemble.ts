// Turns the LZ4 decoder's text into the module that holds its binary, so that installing needs no tool.
import { readFileSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import wabt from 'wabt'

const FOLDER = new URL('../packages/shared/src/compression/', import.meta.url)

export async function assembledDecoder(): Promise<string> {
  const module = (await wabt()).parseWat(
    'lz4-decoder.wat',
    readFileSync(new URL('lz4-decoder.wat', FOLDER), 'utf8'),
  )
  module.validate()
  return Buffer.from(module.toBinary({}).buffer).toString('base64')
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const code = `export const LZ4_DECODER_CODE: string =\n  '${await assembledDecoder()}'\n`
  writeFileSync(
    new URL('lz4-decoder-code.ts', FOLDER),
    `// Made from lz4-decoder.wat by \`pnpm assemble\`.\n${code}`,
  )
}
