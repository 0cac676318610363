import { expect, it } from 'vitest'
import { LZ4_DECODER_CODE } from '../packages/shared/src/compression/lz4-decoder-code.ts'
import { assembledDecoder } from './assemble.ts'

it('ships the LZ4 decoder that its text describes', async () => {
  expect(LZ4_DECODER_CODE).toBe(await assembledDecoder())
})
