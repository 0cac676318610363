import { readJson, writeJson } from '../../formats.ts'
import { parseExact, stringifyExact } from '../exact-json.ts'
import type { Format, SchemaSource } from '../format.ts'
import { ajvFor, type Validate, validatorOf } from './validator.ts'

export function jsonSchemaFormat(validateReads: boolean): Format {
  // A missing library fails here, and not on the first record.
  ajvFor(null)
  return {
    type: 'JSON',
    encoder(schema) {
      const validate = validatorOf(schema)
      return (data) => {
        // The schema describes the JSON, in which a Date is a string.
        const text = writeJson(data, stringifyExact)
        validate(JSON.parse(text))
        return Buffer.from(text)
      }
    },
    decoder(writer) {
      const validate = validateReads ? validatorIfAny(writer) : undefined
      return (payload) => {
        let text = ''
        const rounded = readJson(payload, (found) => {
          text = found
          return JSON.parse(found)
        })
        validate?.(rounded)
        return parseExact(text, rounded)
      }
    },
  }
}

/** JSON can be read without its schema, so one that Ajv cannot compile holds up no record. */
function validatorIfAny(schema: SchemaSource): Validate | undefined {
  try {
    return validatorOf(schema)
  } catch {
    return undefined
  }
}
