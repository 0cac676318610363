// Records as JSON Lines, which `produce` and `broker --seed` read.
import { isUtf8 } from 'node:buffer'
import { MAX_INT32, topicNameProblem } from '@tidemark/shared'
import type { Node } from 'jsonc-parser'
import { JsonTree } from './json-tree.ts'
import type { Line } from './lines.ts'
import { lineError, NOT_TEXT } from './text.ts'

type Bytes = Buffer | string | null

export interface InputRecord {
  topic: string
  value: Bytes
  key?: Bytes
  partition?: number
  headers?: { key: string; value: Bytes }[]
  timestampMs?: number
}

export interface RecordLine {
  record: InputRecord
  line: number
}

/** The last three are what `consume --json` adds, and are not sent. */
const FIELDS = [
  'topic',
  'partition',
  'key',
  'keyBase64',
  'value',
  'valueBase64',
  'headers',
  'timestampMs',
  'offset',
  'decodedKey',
  'decodedValue',
]

/** Skips blank lines and comments. `topic` replaces the topic that a line names. */
export function parseRecordLines(source: string, lines: readonly Line[], topic?: string): RecordLine[] {
  return lines.flatMap(({ bytes, number }) => {
    const json = bytes.toString().trim()
    if (json === '' || json.startsWith('#') || json.startsWith('//')) return []
    if (!isUtf8(bytes) || bytes.includes(0)) throw lineError(source, number, NOT_TEXT)
    if (!json.startsWith('{') || json === '{')
      throw lineError(source, number, 'expected one JSON object a line, such as {"key":"a","value":"1"}')
    return { record: recordOf(new JsonTree(source, json, { firstLine: number }), topic), line: number }
  })
}

function recordOf(tree: JsonTree, givenTopic: string | undefined): InputRecord {
  const fields = tree.fields(tree.root, 'a record', FIELDS)
  const optional = <T>(name: string, read: (node: Node, name: string) => T): T | undefined => {
    const node = fields.get(name)
    return node === undefined || node.type === 'null' ? undefined : read(node, name)
  }
  const topic = givenTopic ?? optional('topic', (node, name) => tree.string(node, name))
  if (topic === undefined)
    throw tree.error(tree.root, 'the record has no "topic", and the command names none')
  const problem = topicNameProblem(topic)
  if (problem !== null) throw tree.error(tree.root, `"${topic}" is not a topic name: ${problem}`)
  return {
    topic,
    value: requiredValue(tree, fields, 'the record'),
    key: bytesOf(tree, fields, 'key'),
    partition: optional('partition', (node, name) => tree.whole(node, name, MAX_INT32)),
    headers: optional('headers', (node) => headersOf(tree, node)),
    timestampMs: optional('timestampMs', (node, name) => tree.whole(node, name, Number.MAX_SAFE_INTEGER)),
  }
}

/** A missing value is not taken for null, since a tombstone deletes its key. */
function requiredValue(tree: JsonTree, fields: Map<string, Node>, owner: string): Bytes {
  const value = bytesOf(tree, fields, 'value')
  if (value === undefined) throw tree.error(tree.root, `${owner} has no "value"; write null if you mean none`)
  return value
}

function bytesOf(tree: JsonTree, fields: Map<string, Node>, name: string): Bytes | undefined {
  const plain = fields.get(name)
  const encoded = fields.get(`${name}Base64`)
  if (encoded === undefined) return plain && textOrNull(tree, plain)
  if (plain !== undefined) throw tree.error(encoded, `give "${name}" or "${name}Base64", not both`)
  const text = tree.string(encoded, `${name}Base64`).replace(/=+$/, '')
  const bytes = Buffer.from(text, 'base64')
  // Node skips what is not base64 instead of refusing it.
  if (bytes.toString('base64url') === text.replaceAll('+', '-').replaceAll('/', '_')) return bytes
  throw tree.error(encoded, `"${name}Base64" is not base64`)
}

function textOrNull(tree: JsonTree, node: Node): string | null {
  return node.type === 'null' ? null : tree.text(node)
}

function headersOf(tree: JsonTree, node: Node): InputRecord['headers'] {
  if (node.type !== 'array')
    return [...tree.fields(node, '"headers"')].map(([key, value]) => ({
      key,
      value: textOrNull(tree, value),
    }))
  return node.children?.map((header) => {
    const fields = tree.fields(header, 'a header', ['key', 'value', 'valueBase64'])
    return {
      key: tree.string(fields.get('key') ?? header, 'key'),
      value: requiredValue(tree, fields, 'a header'),
    }
  })
}
