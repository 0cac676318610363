// avsc builds the types, so that its options and logical types apply. Its codec is not used, because it rounds
// long integers, trusts the counts in damaged bytes, and resolves schemas by other rules than Java's.
import { isBytes, loadLibrary } from '@tidemark/shared'
import avsc from '../../../libraries/avsc.cjs'
import type { Format } from '../format.ts'
import { Input } from './binary.ts'
import { readerOf } from './reader.ts'
import { parseSchema, type TypeOptions } from './schema.ts'
import { encoderOf } from './writer.ts'

export function avroFormat(typeOptions: TypeOptions = {}): Format {
  const library = loadLibrary(avsc, 'The Avro serde')
  // Confluent's serializers write a schema of plain bytes without Avro's length prefix.
  return {
    type: 'AVRO',
    encoder(schema) {
      const type = parseSchema(library, schema, typeOptions)
      const encode = encoderOf(type)
      return (data) => (type.typeName === 'bytes' && isBytes(data) ? data : encode(data))
    },
    decoder(writer, reader) {
      const written = parseSchema(library, writer, typeOptions)
      if (written.typeName === 'bytes') return (payload) => payload
      const read = readerOf(written, reader === null ? written : parseSchema(library, reader, typeOptions))
      // Like Java, this ignores bytes that follow the value.
      return (payload) => read(new Input(payload))
    },
  }
}
