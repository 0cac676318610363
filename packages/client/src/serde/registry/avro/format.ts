// avsc builds the types, so that its options and logical types apply. Its codec is not used, because it rounds
// long integers, trusts the counts in damaged bytes, and resolves schemas by other rules than Java's.
import { loadLibrary } from '@tidemark/shared'
import avsc from '../../../libraries/avsc.cjs'
import type { Format } from '../format.ts'
import { Input, Output } from './binary.ts'
import { readerOf } from './reader.ts'
import { type AvroType, kindOf, parseSchema, type TypeOptions, underlying } from './schema.ts'
import { encoderOf } from './writer.ts'

export function avroFormat(typeOptions: TypeOptions = {}): Format {
  const library = loadLibrary(avsc, 'The Avro serde')
  return {
    type: 'AVRO',
    encoder(schema) {
      const type = parseSchema(library, schema, typeOptions)
      const encode = encoderOf(type)
      return isBare(type) ? (data) => withoutLength(encode(data)) : encode
    },
    decoder(writer, reader) {
      const written = parseSchema(library, writer, typeOptions)
      const read = readerOf(written, reader === null ? written : parseSchema(library, reader, typeOptions))
      if (isBare(written)) return (payload) => read(new Input(withLength(payload)))
      // Like Java, this ignores bytes that follow the value.
      return (payload) => read(new Input(payload))
    },
  }
}

/** Confluent's serializers leave out Avro's length prefix if the whole schema is bytes, of any logical type. */
function isBare(type: AvroType): boolean {
  return kindOf(underlying(type)) === 'bytes'
}

function withoutLength(encoded: Buffer): Buffer {
  const input = new Input(encoded)
  input.long()
  return encoded.subarray(input.at)
}

function withLength(payload: Buffer): Buffer {
  const output = new Output()
  output.long(payload.length)
  output.raw(payload)
  return output.bytes.subarray(0, output.at)
}
