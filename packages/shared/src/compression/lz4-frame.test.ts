import { expect, it } from 'vitest'
import { portableLz4Blocks } from './lz4-block.ts'
import { lz4Frames } from './lz4-frame.ts'

const codec = lz4Frames(() => portableLz4Blocks)
const texts = [300, 60_000, 40].map((length, index) => Buffer.alloc(length, `text ${index} `))
const frameOf = (text: Buffer) => Buffer.concat(codec.compress(text))

it('decodes small frames side by side, into memory that it does not use again', () => {
  const { data, bounds } = codec.decompressJoined(texts.map(frameOf), 60_340)
  codec.decompressJoined(texts.toReversed().map(frameOf), 60_340)
  expect(bounds).toEqual([0, 300, 300, 60_300, 60_300, 60_340])
  expect(data.equals(Buffer.concat(texts))).toBe(true)
})

it('leaves frames that are too large together, unusual or cut off', () => {
  const frames = texts.map(frameOf)
  const others = [frameOf(Buffer.from('stored')), Buffer.concat(frames), frames[0].subarray(0, -1)]
  expect(codec.decompressJoined(frames, 60_339)).toBeNull()
  for (const other of others) expect(codec.decompressJoined([frames[0], other], 1e6)).toBeNull()
})

it("lets no frame refer to its neighbour's output", () => {
  const reachingBack = Buffer.from('04224d1860408205000000' + '0001001061' + '00000000', 'hex')
  expect(codec.decompressJoined([frameOf(texts[0]), reachingBack], 1e6)).toBeNull()
})

it('loads no encoder to read', () => {
  const reader = lz4Frames(() => expect.unreachable())
  expect(reader.decompress(frameOf(texts[0]), 300)).toEqual(texts[0])
})
