// The old layout holds an offset and nothing else, so the rest of a position lies in a node of its own. It is
// written first, and describes the offset's node both as it is and as it is about to be. Whichever of the two
// is there after a crash has its description, and a value from any other writer has none.
import * as v from 'valibot'
import { entrySchema } from '../check-positions.ts'
import type { Entry } from '../log-identity.ts'
import type { NodeValue } from './node-tree.ts'

const VERSION = 1

/** A position, and the version that its offset's node has while it holds that position. */
export interface Description {
  nodeVersion: number
  position: Entry
}

const schema = v.object({
  version: v.literal(VERSION),
  descriptions: v.array(v.object({ nodeVersion: v.number(), position: entrySchema })),
})

export function encodeSideNode(descriptions: readonly Description[]): string {
  return JSON.stringify({ version: VERSION, descriptions }, (_key, value) =>
    typeof value === 'bigint' ? String(value) : value,
  )
}

/** Returns `null` for anything but a side node of this version. */
export function decodeSideNode(text: string): Description[] | null {
  try {
    return v.parse(schema, JSON.parse(text)).descriptions
  } catch {
    return null
  }
}

export function describes({ nodeVersion, position }: Description, offset: NodeValue | null): boolean {
  return nodeVersion === offset?.version && String(position.nextOffset) === offset.text
}
