import { types } from 'node:util'
import * as v from 'valibot'

/** Refuses an array, and a Map, which would otherwise pass as an object with nothing in it. */
export function plainObject(example: string): v.GenericSchema<Record<string, unknown>> {
  return v.custom(
    (input) => Object.prototype.toString.call(input) === '[object Object]',
    `must be an object, such as ${example}`,
  )
}

/** True for a Uint8Array of any realm. Other views are refused, since copying one by element loses bytes. */
export function isBytes(input: unknown): input is Uint8Array {
  return types.isUint8Array(input)
}
