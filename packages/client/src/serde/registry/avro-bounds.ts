// avsc trusts the item count of an array or a map, and finds the end of the bytes only after reading that
// many. One damaged byte can ask for billions and exhaust the heap, on every redelivery. This walks a
// payload first, and stops at its end.
import type * as Avsc from 'avsc'

interface Cursor {
  readonly bytes: Buffer
  at: number
  itemsLeft: number
}

type Skip = (cursor: Cursor) => void

/** Items of type null take no bytes, so the size of a payload alone does not bound their number. */
const SPARE_ITEMS = 1_000_000
const FIXED_SIZES: Record<string, number> = { null: 0, boolean: 1, float: 4, double: 8 }

function advance(cursor: Cursor, count: number): void {
  cursor.at += count
  if (count < 0 || !(cursor.at <= cursor.bytes.length))
    throw new Error('it is cut short, or a length in it is wrong')
}

function readLong(cursor: Cursor): number {
  let zigzag = 0
  for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
    advance(cursor, 1)
    byte = cursor.bytes[cursor.at - 1] as number
    zigzag += (byte & 0x7f) * scale
  }
  return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2
}

const skipBytes: Skip = (cursor) => advance(cursor, readLong(cursor))

function skipBlocks(cursor: Cursor, parts: readonly Skip[]): void {
  for (let count = readLong(cursor); count !== 0; count = readLong(cursor)) {
    // A negative count is followed by the size of its block.
    if (count < 0) readLong(cursor)
    cursor.itemsLeft -= Math.abs(count)
    if (!(cursor.itemsLeft >= 0)) throw new Error('it states more items than it can hold')
    for (let left = Math.abs(count); left > 0; left--) for (const skip of parts) skip(cursor)
  }
}

/** Returns a check that throws unless every count and length in a payload fits inside it. */
export function boundsCheck(root: Avsc.Type): (payload: Buffer) => void {
  const records = new Map<Avsc.Type, Skip>()
  let hasCounts = false

  function skipOf(type: Avsc.Type): Skip {
    const parts = type as unknown as Record<'itemsType' | 'valuesType' | 'underlyingType', Avsc.Type> & {
      fields: { type: Avsc.Type }[]
      types: Avsc.Type[]
      size: number
    }
    const [kind = ''] = type.typeName.split(':')
    if (kind === 'logical') return skipOf(parts.underlyingType)
    if (kind === 'string' || kind === 'bytes') return skipBytes
    if (kind === 'record' || kind === 'error') return records.get(type) ?? skipOfRecord(type, parts.fields)
    if (kind === 'array' || kind === 'map') {
      hasCounts = true
      const item = kind === 'map' ? [skipBytes, skipOf(parts.valuesType)] : [skipOf(parts.itemsType)]
      return (cursor) => skipBlocks(cursor, item)
    }
    if (kind === 'union') {
      const branches = parts.types.map(skipOf)
      return (cursor) => {
        const branch = branches[readLong(cursor)]
        if (!branch) throw new Error('it names a branch that its union does not have')
        branch(cursor)
      }
    }
    const size = kind === 'fixed' ? parts.size : FIXED_SIZES[kind]
    return size === undefined ? readLong : (cursor) => advance(cursor, size)
  }

  function skipOfRecord(type: Avsc.Type, fields: { type: Avsc.Type }[]): Skip {
    const steps: Skip[] = []
    const skip: Skip = (cursor) => {
      for (const step of steps) step(cursor)
    }
    // A record may contain itself, so it is known before its fields are.
    records.set(type, skip)
    steps.push(...fields.map((field) => skipOf(field.type)))
    return skip
  }

  const skip = skipOf(root)
  return hasCounts
    ? (bytes) => skip({ bytes, at: 0, itemsLeft: bytes.length + SPARE_ITEMS })
    : () => undefined
}
