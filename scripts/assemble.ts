// Turns WebAssembly text into modules that hold its binary, so that installing needs no tool.
import { readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import wabt from 'wabt'

const FOLDER = new URL('../packages/shared/src/', import.meta.url)

/** Each text without its extension, by the name of the constant that holds its binary. */
export const SOURCES: Record<string, string> = {
  LZ4_DECODER_CODE: 'compression/lz4-decoder',
  CRC_FOLD_CODE: 'records/crc-fold',
}

export async function assembled(source: string): Promise<string> {
  const module = (await wabt()).parseWat(source, readFileSync(new URL(`${source}.wat`, FOLDER), 'utf8'))
  module.validate()
  return Buffer.from(module.toBinary({}).buffer).toString('base64')
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const [name, source] of Object.entries(SOURCES))
    writeFileSync(
      new URL(`${source}-code.ts`, FOLDER),
      `// Made from ${basename(source)}.wat by \`pnpm assemble\`.\nexport const ${name}: string =\n  '${await assembled(source)}'\n`,
    )
