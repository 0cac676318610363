// A Protobuf payload starts with the path of its message type in the schema's file: a count and that many
// indexes, all zigzag varints. The path [0], the first message, is written as a single 0.

import { loadLibrary } from '@tidemark/shared'
import type * as Protobuf from 'protobufjs'
import protobufjs from '../../../libraries/protobufjs.cjs'
import type { Format } from '../format.ts'
import { toMessage } from './message.ts'
import { flattened, type MessageNode, parseFile } from './schema.ts'

type Library = typeof Protobuf

const AS_PLAIN_OBJECT = { longs: String, enums: String, defaults: true }
/** The lowest tag that can start a message: field 1, wire type 0. */
const FIRST_TAG = 8

export function protobufFormat(messageName: string | undefined): Format {
  const library = loadLibrary(protobufjs, 'The Protobuf serde') as Library
  return {
    type: 'PROTOBUF',
    encoder(schema) {
      const { type, path } = chooseMessage(parseFile(library, schema), messageName)
      const prefix = library.Writer.create()
      for (const number of path.join() === '0' ? [0] : [path.length, ...path]) prefix.sint32(number)
      const prefixBytes = prefix.finish()
      return (data) => Buffer.concat([prefixBytes, type.encode(toMessage(library, type, data)).finish()])
    },
    decoder(writer) {
      const messages = parseFile(library, writer)
      const expected = messageName === undefined ? undefined : findMessage(messages, messageName)
      return (payload) => {
        let reader = library.Reader.create(payload)
        let found = readPath(reader, messages)
        // @kafkajs/confluent-schema-registry writes no path, so its payloads are empty or start with a tag.
        if (found === null && (payload[0] ?? FIRST_TAG) >= FIRST_TAG) {
          reader = library.Reader.create(payload)
          found = expected ?? chooseMessage(messages, messageName)
        }
        if (found === null) throw new Error('its message indexes name no message of the schema')
        if (messageName !== undefined && found !== expected)
          throw new Error(`it is a ${nameOf(found)}, not a ${expected ? nameOf(expected) : messageName}`)
        return found.type.toObject(found.type.decode(reader), AS_PLAIN_OBJECT)
      }
    },
  }
}

function nameOf({ type }: MessageNode): string {
  return type.fullName.slice(1)
}

function findMessage(messages: readonly MessageNode[], name: string): MessageNode | undefined {
  const all = flattened(messages)
  return (
    all.find((node) => nameOf(node) === name) ?? all.find((node) => node.type.fullName.endsWith(`.${name}`))
  )
}

function chooseMessage(messages: readonly MessageNode[], name: string | undefined): MessageNode {
  const found = name === undefined ? messages[0] : findMessage(messages, name)
  if (found) return found
  const names = flattened(messages).map(nameOf).join(', ')
  throw new Error(name ? `it has no message ${name}, only ${names}` : 'it has no message')
}

function readPath(reader: Protobuf.Reader, messages: readonly MessageNode[]): MessageNode | null {
  try {
    const count = reader.sint32()
    let node = count < 0 ? undefined : messages[count === 0 ? 0 : reader.sint32()]
    for (let depth = 1; node && depth < count; depth++) node = node.nested[reader.sint32()]
    return node ?? null
  } catch {
    return null
  }
}
