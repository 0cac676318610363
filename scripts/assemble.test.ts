import { expect, it } from 'vitest'
import { LZ4_DECODER_CODE } from '../packages/shared/src/compression/lz4-decoder-code.ts'
import { CRC_FOLD_CODE } from '../packages/shared/src/records/crc-fold-code.ts'
import { assembled, SOURCES } from './assemble.ts'

it('ships the WebAssembly that the texts describe', async () => {
  const shipped = { LZ4_DECODER_CODE, CRC_FOLD_CODE }
  for (const [name, source] of Object.entries(SOURCES)) expect(shipped[name]).toBe(await assembled(source))
})
