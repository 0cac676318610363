import { loadLibrary } from '@tidemark/shared'
import type * as Avsc from 'avsc'
import avsc from '../../libraries/avsc.cjs'
import { boundsCheck } from './avro-bounds.ts'
import type { Format, SchemaSource } from './format.ts'

type TypeOptions = Partial<Avsc.ForSchemaOptions>

export function avroFormat(typeOptions: TypeOptions = {}): Format {
  const { Type } = loadLibrary(avsc, 'The Avro serde')
  const compile = ({ text, dependencies }: SchemaSource): Avsc.Type => {
    // avsc records named types in `registry`, and two versions of a schema share their names.
    const registry = { ...typeOptions.registry }
    const parse = (json: string): Avsc.Type => Type.forSchema(JSON.parse(json), { ...typeOptions, registry })
    for (const dependency of dependencies) parse(dependency.text)
    return parse(text)
  }
  // Confluent's serializers write a schema of plain bytes without Avro's length prefix.
  const isBytes = (type: Avsc.Type): boolean => type.typeName === 'bytes'
  return {
    type: 'AVRO',
    encoder(schema) {
      const type = compile(schema)
      return (data) => {
        if (isBytes(type) && data instanceof Uint8Array) return data
        try {
          return type.toBuffer(data)
        } catch (cause) {
          throw new Error(`${pathOfMismatch(type, data)}${(cause as Error).message}`, { cause })
        }
      }
    },
    decoder(writer, reader) {
      const written = compile(writer)
      if (isBytes(written)) return (payload) => payload
      const wanted = reader === null ? written : compile(reader)
      const resolver = reader === null ? undefined : wanted.createResolver(written)
      const checkBounds = boundsCheck(written)
      return (payload) => {
        checkBounds(payload)
        return wanted.fromBuffer(payload, resolver)
      }
    },
  }
}

function pathOfMismatch(type: Avsc.Type, data: unknown): string {
  const paths: string[] = []
  type.isValid(data, { errorHook: (path) => void paths.push(path.join('.')) })
  return paths.some((path) => path !== '') ? `at ${paths.slice(0, 5).join(', ')}: ` : ''
}
