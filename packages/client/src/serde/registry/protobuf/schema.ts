import { loadLibrary } from '@tidemark/shared'
import type * as Protobuf from 'protobufjs'
import protobufjsFiles from '../../../libraries/protobufjs-files.cjs'
import type { SchemaSource } from '../format.ts'
import { WELL_KNOWN_FILES } from './well-known.ts'

type Library = typeof Protobuf

/** A message type, with its indexes among the messages of its file. */
export interface MessageNode {
  readonly type: Protobuf.Type
  readonly path: readonly number[]
  readonly nested: readonly MessageNode[]
}

/** The messages of a schema's own file, ready to encode and decode. */
export function parseFile(library: Library, { text, dependencies }: SchemaSource): MessageNode[] {
  const root = new library.Root()
  const texts = new Map(dependencies.map((file) => [file.name, file.text]))
  const loaded = new Set<string>()
  let messages: MessageNode[] = []

  function loadText(source: string): void {
    const file = library.parse(source, root)
    // The indexes count one file's messages, so they are taken before its imports join them. A file with none
    // stands for the one that it imports publicly.
    if (messages.length === 0)
      messages = nodesIn(library, file.package ? root.define(file.package) : root, [])
    for (const name of [...(file.imports ?? []), ...(file.weakImports ?? [])]) load(name)
  }
  function load(name: string): void {
    if (loaded.has(name)) return
    loaded.add(name)
    const source = texts.get(name) ?? wellKnownText(name)
    if (source !== undefined) loadText(source)
    else addMissing(root, shippedFile(library, name))
  }

  loadText(text)
  for (const name of texts.keys()) load(name)
  const scopes: Protobuf.NamespaceBase[] = [root]
  for (const scope of scopes)
    scopes.push(...scope.nestedArray.filter((child) => child instanceof library.Namespace))
  const types = scopes.filter((scope) => scope instanceof library.Type)
  for (const scope of scopes) dropCustomOptions(library, scope)
  for (const type of types) restoreMaps(library, type)
  const used = new Set(flattened(messages).map((node) => node.type))
  for (const type of used) {
    type.resolveAll()
    for (const { resolvedType } of type.fieldsArray)
      if (resolvedType instanceof library.Type) used.add(resolvedType)
  }
  return messages
}

export function flattened(messages: readonly MessageNode[]): MessageNode[] {
  const all = [...messages]
  for (const node of all) all.push(...node.nested)
  return all
}

function nodesIn(library: Library, parent: Protobuf.NamespaceBase, path: readonly number[]): MessageNode[] {
  return parent.nestedArray
    .filter((child) => child instanceof library.Type)
    .filter((type) => !('group' in type && type.group))
    .map((type, index) => ({
      type,
      path: [...path, index],
      nested: nodesIn(library, type, [...path, index]),
    }))
}

function wellKnownText(name: string): string | undefined {
  if (!Object.hasOwn(WELL_KNOWN_FILES, name)) return undefined
  return `syntax = "proto3"; package ${name.split('/').slice(0, -1).join('.')}; ${WELL_KNOWN_FILES[name]}`
}

function shippedFile(library: Library, name: string): Protobuf.INamespace | null {
  return library.common.get(name) ?? loadLibrary(protobufjsFiles, 'The Protobuf serde').get(name) ?? null
}

/** The shipped files include what they import, so two of them can hold one type. */
function addMissing(root: Protobuf.Root, file: Protobuf.INamespace | null): void {
  const google = file?.nested?.google as Protobuf.INamespace | undefined
  const types = (google?.nested?.protobuf as Protobuf.INamespace | undefined)?.nested ?? {}
  const scope = root.define('google.protobuf')
  scope.addJSON(Object.fromEntries(Object.entries(types).filter(([name]) => !scope.get(name))))
}

/** Declarations of options change no record, and their own types may be in a file that nobody imports. */
function dropCustomOptions(library: Library, scope: Protobuf.NamespaceBase): void {
  for (const child of [...scope.nestedArray])
    if (child instanceof library.Field && /^\.?google\.protobuf\.\w+Options$/.test(child.extend ?? ''))
      scope.remove(child)
}

/** Java's serializer registers a map as the repeated entries that it is on the wire. */
function restoreMaps(library: Library, type: Protobuf.Type): void {
  for (const field of type.fieldsArray.filter((candidate) => candidate.repeated)) {
    const entry = type.lookup(field.type, [library.Type])
    if (!(entry instanceof library.Type) || entry.options?.map_entry !== true) continue
    const { key, value } = entry.fields
    if (key === undefined || value === undefined) continue
    const valueType = value.resolve().resolvedType?.fullName ?? value.type
    type.remove(field).add(new library.MapField(field.name, field.id, key.type, valueType))
  }
}
