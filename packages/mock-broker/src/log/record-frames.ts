// The outline of a batch's records, read as leniently as Kafka reads it: their offsets may be in any order.
import { corruptBatch } from '@tidemark/shared'

export interface RecordFrame {
  /** The record's size without its length. */
  readonly sizeBytes: number
  readonly timeDelta: number
  readonly offsetDelta: number
  /** What stands between the length and the offset, and what follows the offset. */
  readonly head: Buffer
  readonly tail: Buffer
}

/** `data` is a batch's records after decompression. Throws CORRUPT_MESSAGE if they do not fill it. */
export function recordFrames(data: Buffer): RecordFrame[] {
  const frames: RecordFrame[] = []
  let at = 0
  const varint = (): number => {
    let zigzag = 0
    for (let scale = 1; at < data.length; scale *= 128) {
      const byte = data[at++] as number
      zigzag += (byte & 0x7f) * scale
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2
    }
    throw corruptBatch('it ends inside a record')
  }
  while (at < data.length) {
    const sizeBytes = varint()
    const start = at++
    const timeDelta = varint()
    const head = data.subarray(start, at)
    const offsetDelta = varint()
    const end = start + sizeBytes
    if (!(end >= at && end <= data.length)) throw corruptBatch(`a record has a length of ${sizeBytes}`)
    frames.push({ sizeBytes, timeDelta, offsetDelta, head, tail: data.subarray(at, end) })
    at = end
  }
  return frames
}

/** The same records, with offsets that count up from the batch's first. */
export function renumbered(frames: readonly RecordFrame[]): Buffer {
  return Buffer.concat(
    frames.flatMap(({ head, tail }, index) => {
      const offset = varintOf(index)
      return [varintOf(head.length + offset.length + tail.length), head, offset, tail]
    }),
  )
}

function varintOf(value: number): Buffer {
  const bytes: number[] = []
  let zigzag = value * 2
  for (; zigzag >= 0x80; zigzag = Math.floor(zigzag / 0x80)) bytes.push((zigzag % 0x80) | 0x80)
  return Buffer.from([...bytes, zigzag])
}
