// The file of `broker --config`: JSON for the whole cluster, or Kafka's server.properties for its settings.
import { dirname, resolve } from 'node:path'
import type { MockClusterOptions } from '@tidemark/mock-broker'
import { KafkaError, MAX_INT32, messageOf } from '@tidemark/shared'
import { findNodeAtLocation, getNodeValue, type Node } from 'jsonc-parser'
import { isPem, readCertificates, readKeyStore, readPem } from '../cluster/key-stores.ts'
import { JsonTree } from './json-tree.ts'
import { parseProperties } from './properties.ts'
import { decodeLoosely, decodeText, lineError, readSecretFile } from './text.ts'

export interface Seed {
  path: string
  /** Without one, each record names its own. */
  topic?: string
}

export interface BrokerFile {
  options: MockClusterOptions
  seeds: Seed[]
  /** Restates the mock's refusal of an option or a setting with the line that gave it, if one did. */
  locate(error: unknown): unknown
}

const NUMBERS = ['nodes', 'firstNodeId', 'port', 'advertisedPort']
const TOPIC_NUMBERS = ['partitions', 'replicationFactor']
export const FIELDS = [
  ...NUMBERS,
  'host',
  'advertisedHost',
  'clusterId',
  'strict',
  'topics',
  'config',
  'tls',
  'sasl',
  'racks',
  'listeners',
  'acls',
  'seed',
]
/** How each TLS option that names a file is read. PEM text may stand in place of the path. */
export const TLS_FILES: ReadonlyMap<string, (given: string) => Promise<object>> = new Map(
  Object.entries({
    key: async (given: string) => ({ key: await readPem(given) }),
    cert: async (given: string) => ({ cert: await readCertificates(given) }),
    ca: async (given: string) => ({ ca: await readCertificates(given) }),
    pfx: async (given: string) => ({ pfx: undefined, ...(await readKeyStore(given)) }),
  }),
)

export async function readBrokerFile(path: string, warn: (message: string) => void): Promise<BrokerFile> {
  const bytes = await readSecretFile(path)
  const isJson = /\.jsonc?$/i.test(path) || /^\s*\{/.test(decodeLoosely(bytes))
  return isJson ? fromJson(path, decodeText(path, bytes)) : fromProperties(path, bytes, warn)
}

function fromProperties(path: string, bytes: Buffer, warn: (message: string) => void): BrokerFile {
  const properties = parseProperties(path, bytes, warn)
  if (properties.size === 0) warn(`${path} has no settings`)
  return {
    options: { config: Object.fromEntries([...properties].map(([name, { value }]) => [name, value])) },
    seeds: [],
    locate(error) {
      const { name, problem } = refusalOf(error)
      const property = properties.get(name)
      if (property === undefined) return error
      const { value, line } = property
      // A password that slipped onto a line of its own is read as a name.
      if (!name.includes('.') || (value === '' && !problem.includes('must be')))
        return lineError(path, line, 'expected NAME=VALUE, such as num.partitions=3')
      return lineError(path, line, problem + (/^["']/.test(value) ? '. A value takes no quotes' : ''))
    },
  }
}

async function fromJson(path: string, text: string): Promise<BrokerFile> {
  const tree = new JsonTree(path, text.replaceAll('\u00a0', ' '), { relaxed: true })
  const fields = tree.fields(tree.root, 'the file', FIELDS)
  const beside = (node: Node, name: string): string => resolve(dirname(path), tree.string(node, name))
  const options: Record<string, unknown> = {}
  const nodes = new Map(fields)
  const entriesOf = (name: string): [string, Node][] => {
    const node = fields.get(name)
    const entries = node === undefined ? [] : [...tree.fields(node, `"${name}"`)]
    for (const [key, value] of entries) nodes.set(key, value).set(`${name}.${key}`, value)
    return entries
  }
  for (const [name, node] of fields) {
    if (name !== 'seed')
      options[name] = NUMBERS.includes(name) ? tree.whole(node, name, MAX_INT32) : plain(node)
  }
  const topicSettings = new Map<string, Map<string, Node>>()
  const topicOf = (name: string, node: Node): unknown => {
    if (node.type === 'string') return tree.whole(node, `topics.${name}`, MAX_INT32)
    const config = findNodeAtLocation(node, ['config'])
    if (config?.type === 'object') topicSettings.set(name, tree.fields(config, `"topics.${name}.config"`))
    if (node.type !== 'object') return plain(node)
    return Object.fromEntries(
      [...tree.fields(node, `"topics.${name}"`)].map(([key, value]) => [
        key,
        TOPIC_NUMBERS.includes(key) ? tree.whole(value, `topics.${name}.${key}`, MAX_INT32) : plain(value),
      ]),
    )
  }
  options.topics = Object.fromEntries(entriesOf('topics').map(([name, node]) => [name, topicOf(name, node)]))
  // As text, a setting such as Long.MAX_VALUE keeps every digit.
  const settingOf = (node: Node): string =>
    node.type === 'number' && Number.isSafeInteger(node.value) ? String(node.value) : tree.text(node)
  options.config = Object.fromEntries(entriesOf('config').map(([name, node]) => [name, settingOf(node)]))
  const readTlsFiles = async (path: string, tls: Iterable<[string, Node]>, into: unknown): Promise<void> => {
    for (const [name, node] of tls) {
      const read = TLS_FILES.get(name)
      if (read === undefined) continue
      const given = tree.string(node, name)
      const material = await read(isPem(given) ? given : beside(node, name)).catch((error: unknown) => {
        throw tree.error(node, `"${path}.${name}": ${messageOf(error)}`)
      })
      Object.assign(into as object, material)
    }
  }
  await readTlsFiles('tls', entriesOf('tls'), options.tls)
  for (const [name, node] of entriesOf('listeners')) {
    const [path, tls] = [`listeners.${name}.tls`, findNodeAtLocation(node, ['tls'])]
    if (tls)
      await readTlsFiles(
        path,
        tree.fields(tls, `"${path}"`),
        (options as MockClusterOptions).listeners?.[name]?.tls,
      )
  }
  const seed = fields.get('seed')
  const seeds: Seed[] =
    seed?.type === 'string' || seed?.type === 'array'
      ? (seed.children ?? [seed]).map((node) => ({ path: beside(node, 'seed') }))
      : entriesOf('seed').map(([topic, node]) => ({ topic, path: beside(node, topic) }))
  return {
    options,
    seeds,
    locate(error) {
      if (error instanceof KafkaError && error.topic !== undefined) {
        const words = error.message.split(/[\s"]+/)
        const [, setting] =
          [...(topicSettings.get(error.topic) ?? [])].find(([name]) => words.includes(name)) ?? []
        const node = setting ?? nodes.get(`topics.${error.topic}`)
        return node ? tree.error(node, error.message) : error
      }
      const { name, problem } = refusalOf(error)
      const node =
        nodes.get(name) ??
        nodes.get(name.split('.').slice(0, 2).join('.')) ??
        nodes.get(name.split('.')[0] ?? '')
      return node ? tree.error(node, problem) : error
    },
  }
}

/** The parser's objects have no prototype, which libraries do not all expect. */
function plain(node: Node): unknown {
  return structuredClone(getNodeValue(node))
}

export function refusalOf(error: unknown): { name: string; problem: string } {
  const problem = messageOf(error).replace(/^\w+: /, '')
  return { name: /"([^"]*)"/.exec(problem)?.[1] ?? '', problem }
}
