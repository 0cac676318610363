import { loadLibrary } from '@tidemark/shared'
import type { Ajv, Options } from 'ajv'
import ajvDialects from '../../libraries/ajv.cjs'
import { readJson, writeJson } from '../formats.ts'
import type { Format, SchemaSource } from './format.ts'

function ajvFor(dialect: unknown): new (options: Options) => Ajv {
  const year = /draft\/(2019|2020)-/.exec(String(dialect))?.[1]
  const { draft7, draft2019, draft2020 } = loadLibrary(ajvDialects, 'The JSON Schema serde')
  return year === undefined ? draft7 : year === '2019' ? draft2019 : draft2020
}

function compile({ text, dependencies }: SchemaSource): (data: unknown) => unknown {
  const schema = JSON.parse(text)
  // The registry has checked the schema, and Confluent's tools add keywords of their own to it.
  const ajv = new (ajvFor(schema.$schema))({ strict: false, validateSchema: false, validateFormats: false })
  // Ajv refuses draft 4's spelling of `$id` outright; as an unknown keyword it is ignored.
  ajv.removeKeyword('id')
  for (const dependency of dependencies) ajv.addSchema(JSON.parse(dependency.text), dependency.name)
  const validate = ajv.compile(schema)
  return (data) => {
    if (validate(data)) return data
    throw new Error(ajv.errorsText(validate.errors))
  }
}

export function jsonSchemaFormat(): Format {
  // A missing library fails here, and not on the first record.
  ajvFor(null)
  return {
    type: 'JSON',
    encoder(schema) {
      const check = compile(schema)
      return (data) => {
        // The schema describes the JSON, in which a Date is a string and NaN is null.
        const text = writeJson(data)
        check(JSON.parse(text))
        return Buffer.from(text)
      }
    },
    decoder(writer) {
      const check = compile(writer)
      return (payload) => check(readJson(payload))
    },
  }
}
