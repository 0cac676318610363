// A Protobuf payload starts with the path of its message type in the schema's file: a count and that many
// indexes, all zigzag varints. The path [0], the first message, is written as a single 0.

import { loadLibrary } from '@tidemark/shared'
import type * as Protobuf from 'protobufjs'
import protobufjs from '../../libraries/protobufjs.cjs'
import type { Format, SchemaSource } from './format.ts'
import { toMessage } from './protobuf-message.ts'

type Library = typeof Protobuf

interface MessageNode {
  readonly type: Protobuf.Type
  readonly path: readonly number[]
  readonly nested: readonly MessageNode[]
}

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
      const expected = messageName === undefined ? null : chooseMessage(messages, messageName)
      return (payload) => {
        let reader = library.Reader.create(payload)
        let found = readPath(reader, messages)
        // @kafkajs/confluent-schema-registry writes no path, so its payloads are empty or start with a tag.
        if (found === null && (payload[0] ?? FIRST_TAG) >= FIRST_TAG) {
          reader = library.Reader.create(payload)
          found = expected ?? chooseMessage(messages, undefined)
        }
        if (found === null) throw new Error('its message indexes name no message of the schema')
        if (expected !== null && found !== expected)
          throw new Error(`it is a ${nameOf(found)}, not a ${nameOf(expected)}`)
        return found.type.toObject(found.type.decode(reader), AS_PLAIN_OBJECT)
      }
    },
  }
}

function parseFile(library: Library, { text, dependencies }: SchemaSource): MessageNode[] {
  const nodesIn = (parent: Protobuf.NamespaceBase, path: readonly number[]): MessageNode[] =>
    parent.nestedArray
      .filter((child) => child instanceof library.Type)
      .map((type, index) => ({ type, path: [...path, index], nested: nodesIn(type, [...path, index]) }))
  const main = library.parse(text)
  const { root } = main
  // The indexes count this file's messages only, so they are taken before its imports join them.
  const messages = nodesIn(main.package ? root.define(main.package) : root, [])
  const files = [main, ...dependencies.map((dependency) => library.parse(dependency.text, root))]
  const imports = new Set(files.flatMap((file) => file.imports ?? []))
  for (const { name } of dependencies) imports.delete(name)
  // The registry takes Google's well-known types for granted, and lists no reference for them.
  for (const name of imports) root.addJSON(library.common.get(name)?.nested ?? {})
  for (const { type } of messages) type.resolveAll()
  refuseGarbledKeys(library, root)
  return messages
}

/** protobufjs 7 reads 64-bit map keys as raw bytes, and writes the key `false` as `true`. */
function refuseGarbledKeys(library: Library, root: Protobuf.Root): void {
  const scopes: Protobuf.NamespaceBase[] = [root]
  for (const scope of scopes) {
    scopes.push(...scope.nestedArray.filter((child) => child instanceof library.Namespace))
    for (const field of scope instanceof library.Type ? scope.fieldsArray : []) {
      if (!(field instanceof library.MapField) || !/64|bool/.test(field.keyType)) continue
      const key = field.keyType === 'bool' ? 'false' : '1'
      const probe = new library.Type('Probe').add(new library.MapField('map', 1, field.keyType, 'int32'))
      new library.Root().add(probe)
      if (probe.toObject(probe.decode(probe.encode({ map: { [key]: 1 } }).finish())).map[key] === 1) continue
      throw new Error(`the installed protobufjs garbles the keys of ${field.fullName.slice(1)}; upgrade it`)
    }
  }
}

function nameOf({ type }: MessageNode): string {
  return type.fullName.slice(1)
}

function chooseMessage(messages: readonly MessageNode[], name: string | undefined): MessageNode {
  const all = [...messages]
  for (const node of all) all.push(...node.nested)
  const found =
    name === undefined
      ? all[0]
      : (all.find((node) => nameOf(node) === name) ??
        all.find((node) => node.type.fullName.endsWith(`.${name}`)))
  if (found) return found
  throw new Error(
    name ? `it has no message ${name}, only ${all.map(nameOf).join(', ')}` : 'it has no message',
  )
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
