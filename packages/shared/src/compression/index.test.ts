import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { nativeLibrary } from '../libraries/load-library.ts'
import snappyjs from '../libraries/snappyjs.cjs'
import { encodeBatch } from '../records/batch-builder.ts'
import { FUZZ_FACTOR } from '../testing/fuzzing.ts'
import { gzip } from './gzip.ts'
import { COMPRESSIONS, compress, decompress } from './index.ts'
import { loadLz4Blocks, portableLz4Blocks } from './lz4-block.ts'
import { lz4Frames } from './lz4-frame.ts'
import { loadSnappyBlocks, portableSnappyBlocks, snappyStreams } from './snappy.ts'
import { xxhash32 } from './xxhash32.ts'
import { loadZstdEngine, zstdFrames } from './zstd.ts'
import { wasmZstdEngine } from './zstd-wasm.ts'

const LIMIT = 16 << 20
const runs = (numRuns) => ({ seed: 20_251, numRuns: numRuns * FUZZ_FACTOR })
const fixture = (name) => readFileSync(new URL(`./fixtures/${name}`, import.meta.url))
// The fixtures hold this text, compressed by the `lz4` and `zstd` commands.
const sample = Buffer.from(
  Array.from({ length: 9000 }, (_, i) => `record ${i % 37} of the sample\n`).join(''),
)
const noise = Buffer.from(
  Uint32Array.from({ length: 50_000 }, (_, i) => xxhash32(Buffer.from(`${i}`))).buffer,
)
const pack = (codec, data) => Buffer.concat(codec.compress(data))
const same = (actual, expected) => expect(actual.equals(expected)).toBe(true)

const families = {
  gzip: { node: gzip },
  snappy: { native: snappyStreams(loadSnappyBlocks()), fallback: snappyStreams(portableSnappyBlocks()) },
  lz4: { native: lz4Frames(loadLz4Blocks), fallback: lz4Frames(() => portableLz4Blocks) },
  zstd: { default: zstdFrames(loadZstdEngine()), wasm: zstdFrames(wasmZstdEngine()) },
}

const payloads = (maxRepeats) =>
  fc
    .array(fc.tuple(fc.uint8Array({ maxLength: 300, size: 'max' }), fc.integer({ min: 1, max: maxRepeats })))
    .map((parts) => Buffer.concat(parts.flatMap(([bytes, times]) => Array(times).fill(bytes))))

describe.each(Object.entries(families))('%s', (_, variants) => {
  describe.each(Object.entries(variants))('%s', (_, codec) => {
    test('writes what every variant reads back', () => {
      const property = fc.property(fc.oneof(payloads(2), payloads(400)), (data) => {
        const packed = pack(codec, data)
        for (const reader of Object.values(variants)) same(reader.decompress(packed, data.length), data)
      })
      fc.assert(property, { ...runs(60), examples: [[Buffer.alloc(0)], [Buffer.alloc(1 << 16)]] })
    })

    if (codec.compressInPool?.(Buffer.alloc(0))) {
      test('compresses in the thread pool too', async () => {
        for (const data of [Buffer.alloc(0), sample, Buffer.concat([sample, noise, noise, sample])])
          same(codec.decompress(Buffer.concat(await codec.compressInPool(data)), LIMIT), data)
      })
    }

    test('shrinks text, and carries data that does not shrink', () => {
      expect(pack(codec, sample).length).toBeLessThan(sample.length / 10)
      same(codec.decompress(pack(codec, noise), LIMIT), noise)
    })

    test('refuses one byte more than the limit, and a bomb', () => {
      expect(() => codec.decompress(pack(codec, sample), sample.length - 1)).toThrow(/past the limit/)
      expect(() => codec.decompress(pack(codec, Buffer.alloc(8 << 20)), 1000)).toThrow(/limit of 1000 bytes/)
    })

    test('returns memory that neither a later call nor the input changes', () => {
      for (const data of [Buffer.from('short'), sample]) {
        const packed = pack(codec, data)
        const first = codec.decompress(packed, LIMIT)
        packed.fill(0)
        codec.decompress(pack(codec, Buffer.alloc(data.length, 7)), LIMIT)
        same(first, data)
      }
    })

    test('refuses every truncation, or finds nothing in it', () => {
      const packed = pack(codec, sample.subarray(0, 2000))
      for (let length = 0; length < packed.length; length++) {
        // A xerial header with no block is a complete, empty stream.
        expect(attempt(codec, packed.subarray(0, length), LIMIT)?.length ?? 0).toBe(0)
      }
    })

    test('stays within the limit on mutated input, and works afterwards', () => {
      const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 })
      const property = fc.property(payloads(20), edits, (data, changes) => {
        const packed = pack(codec, data)
        for (const [at, byte] of changes) packed[at % packed.length] = byte
        const results = Object.values(variants).map((reader) => attempt(reader, packed, data.length + 10))
        const accepted = results.filter((result) => result !== null)
        for (const result of accepted) {
          expect(result.length).toBeLessThanOrEqual(data.length + 10)
          same(result, accepted[0])
        }
      })
      fc.assert(property, runs(400))
      same(codec.decompress(pack(codec, sample), LIMIT), sample)
    })
  })
})

function attempt(codec, data, maxBytes) {
  try {
    return codec.decompress(data, maxBytes)
  } catch {
    return null
  }
}

describe.each(Object.entries(families.snappy))('snappy framing (%s)', (_, codec) => {
  const raw = (data) => snappyjs.load().compress(data)
  const xerial = (data) => {
    const parts = [Buffer.from('82534e41505059000000000100000001', 'hex')]
    for (let at = 0; at < data.length; at += 32_768) {
      const block = raw(data.subarray(at, at + 32_768))
      parts.push(Buffer.from(block.length.toString(16).padStart(8, '0'), 'hex'), block)
    }
    return Buffer.concat(parts)
  }

  test("reads a raw block, Java's 32 KiB blocks and concatenated streams", () => {
    same(codec.decompress(raw(sample), LIMIT), sample)
    same(codec.decompress(xerial(sample), LIMIT), sample)
    same(
      codec.decompress(Buffer.concat([xerial(sample), xerial(sample)]), LIMIT),
      Buffer.concat([sample, sample]),
    )
    expect(() => codec.decompress(xerial(sample), 100_000)).toThrow(/past the limit/)
  })

  test('refuses a block that holds less than it states', () => {
    expect(() => codec.decompress(Buffer.from([5, 0x04, 1, 2]), LIMIT)).toThrow()
    expect(() => codec.decompress(Buffer.from([0xff, 0xff, 0xff, 0x07, 0]), LIMIT)).toThrow(
      /impossible length/,
    )
  })
})

describe.each(Object.entries(families.lz4))('LZ4 frames (%s)', (_, codec) => {
  const skippable = Buffer.from('502a4d18020000000102', 'hex')

  test.each(['linked-checksums-size.lz4', 'large-blocks.lz4'])('reads %s, alone and repeated', (name) => {
    same(codec.decompress(fixture(name), LIMIT), sample)
    const twice = Buffer.concat([fixture(name), skippable, fixture(name)])
    same(codec.decompress(twice, LIMIT), Buffer.concat([sample, sample]))
  })

  test('notices a flipped bit anywhere in a frame with checksums', () => {
    const frame = fixture('linked-checksums-size.lz4')
    for (let at = 0; at < frame.length; at += at < 30 || at > frame.length - 30 ? 1 : 23) {
      const damaged = Buffer.from(frame)
      damaged[at] ^= 1
      expect(attempt(codec, damaged, LIMIT), `byte ${at}`).toBeNull()
    }
  })

  test.each([
    [65_536, '04224d18604082'],
    [65_537, '04224d186050fb'],
    [262_144, '04224d186050fb'],
    [700_000, '04224d186050fb'],
  ])("writes %i bytes under the header %s, which the library's own frame reader accepts", (size, header) => {
    const data = Buffer.alloc(size, sample)
    const frame = pack(codec, data)
    expect(frame.toString('hex', 0, 7)).toBe(header)
    same(nativeLibrary('lz4-napi').decompressFrameSync(frame), data)
    const decoded = codec.decompress(frame, size)
    codec.decompress(pack(codec, Buffer.alloc(size)), size)
    same(decoded, data)
  })
})

describe.each(Object.entries(families.zstd))('zstd frames (%s)', (_, codec) => {
  test('reads 5 MB from a frame with no content size, up to the exact limit', () => {
    const expected = Buffer.concat(Array(24).fill(sample))
    same(codec.decompress(fixture('no-size-24-times.zst'), expected.length), expected)
    expect(() => codec.decompress(fixture('no-size-24-times.zst'), expected.length - 1)).toThrow(
      /past the limit/,
    )
  })

  test('reads a frame of many small blocks, whose headers alone would allow far more than the limit', () => {
    // Each block is compressed, and holds the one literal "x" and no sequence.
    const blocks = `${'1c0000087800'.repeat(299)}1d0000087800`
    same(codec.decompress(Buffer.from(`28b52ffd0058${blocks}`, 'hex'), 300), Buffer.alloc(300, 'x'))
  })

  test('stops early in a frame that states no size and holds gigabytes', () => {
    // Each block is compressed, and repeats one literal 128 Ki times.
    const blocks = '2c00000d00207800'.repeat(50_000)
    const frame = Buffer.from(`28b52ffd0058${blocks}010000`, 'hex')
    expect(() => codec.decompress(frame, 1 << 20)).toThrow(/past the limit/)
  })

  test('reads several frames under one limit', () => {
    const frames = Buffer.concat([fixture('no-size-checksum.zst'), pack(codec, sample)])
    same(codec.decompress(frames, LIMIT), Buffer.concat([sample, sample]))
    expect(() => codec.decompress(frames, sample.length + 5)).toThrow(/past the limit/)
  })

  test('checks the content checksum', () => {
    const frame = fixture('no-size-checksum.zst')
    frame[frame.length - 1] ^= 1
    expect(() => codec.decompress(frame, LIMIT)).toThrow(/checksum/)
  })
})

test('an error names the codec and the cause', () => {
  expect(() => decompress('lz4', Buffer.from('not a frame'), LIMIT)).toThrow(/decompress lz4.*magic/)
  expect(() => decompress('gzip', Buffer.concat(compress('gzip', sample)), 10)).toThrow(
    /decompress gzip.*limit of 10 bytes/,
  )
  expect(() => compress('brotli', sample)).toThrow(/brotli.*not one of none, gzip, snappy, lz4, zstd/)
})

test('a codec whose library cannot load names it, and does not call the batch corrupt', () => {
  const batch = encodeBatch([{ value: Buffer.from('paid') }], { compression: 'zstd' }).bytes.toString('hex')
  const program = `
    import { decodeRecords, readBatch } from '${new URL('../index.ts', import.meta.url)}'
    delete process.getBuiltinModule('node:zlib').zstdCompressSync
    delete globalThis.WebAssembly
    try { decodeRecords(readBatch(Buffer.from('${batch}', 'hex'), 0), { topic: 'orders', partition: 0 }) }
    catch (error) { console.log(error.code, error.message) }`
  const flags = ['--import', 'tsx', '--input-type=module', '-e', program]
  expect(execFileSync(process.execPath, flags, { encoding: 'utf8' })).toMatch(
    /^MISSING_DEPENDENCY .*needs the package @dweb-browser\/zstd-wasm/,
  )
})

test('every codec works in a process that cannot load add-ons', () => {
  const program = `
    import { COMPRESSIONS, compress, decompress } from '${new URL('./index.ts', import.meta.url)}'
    for (const name of COMPRESSIONS) console.log(decompress(name, Buffer.concat(compress(name, Buffer.from(name))), 99).toString())`
  const flags = ['--no-addons', '--import', 'tsx', '--input-type=module', '-e', program]
  expect(execFileSync(process.execPath, flags, { encoding: 'utf8' }).trim().split('\n')).toEqual(COMPRESSIONS)
})
