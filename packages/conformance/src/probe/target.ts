import type { ConnectionOptions } from 'node:tls'
import {
  type Address,
  type ApiName,
  apis,
  ErrorCode,
  KafkaError,
  messageOf,
  type SaslMechanism,
} from '@tidemark/shared'
import { Trace } from '../run/trace.ts'
import { CLIENT_ID, Connection, ConnectionClosed } from './connection.ts'

/** How to reach and log in to any broker of the target. */
export interface Access {
  tls: ConnectionOptions | undefined
  sasl: SaslMechanism | undefined
  /** Whether the login may create ACLs, and is bound by them. */
  acls: boolean
}

/** What a cluster says about itself before any case runs. */
export interface Target {
  access: Access
  nodes: Map<number, Address>
  /** The advertised version range of each API key. */
  versions: Map<number, { minVersion: number; maxVersion: number }>
  /** The finalized level of each feature. */
  features: Map<string, number>
  /** One broker's settings. It is empty if the broker does not tell them. */
  settings: Map<string, string>
}

const BROKER_RESOURCE = 4
export const SOFTWARE = { clientSoftwareName: CLIENT_ID, clientSoftwareVersion: '1' }

/** The newest version, up to `limit`, that the target advertises and the codecs cover. */
export function commonVersion(versions: Target['versions'], name: ApiName, limit = Infinity): number | null {
  const api = apis[name]
  const range = versions.get(api.key)
  if (!range) return null
  const version = Math.min(range.maxVersion, api.maxVersion, limit)
  return version >= Math.max(range.minVersion, api.minVersion) ? version : null
}

async function survey(connection: Connection, access: Access): Promise<Target> {
  const { apiKeys } = await connection.send(apis.ApiVersions, 0, {})
  const versions = new Map(apiKeys.map((range) => [range.apiKey, range]))
  if (access.sasl) await connection.logIn(access.sasl)

  const features = new Map<string, number>()
  if (commonVersion(versions, 'ApiVersions', 3) === 3) {
    const { finalizedFeatures } = await connection.send(apis.ApiVersions, 3, SOFTWARE)
    for (const { name, maxVersionLevel } of finalizedFeatures) features.set(name, maxVersionLevel)
  }

  const metadataVersion = commonVersion(versions, 'Metadata', 12)
  if (metadataVersion === null) throw new Error('it does not advertise the Metadata API')
  const { brokers } = await connection.send(apis.Metadata, metadataVersion, { topics: [] })
  if (brokers.length === 0) throw new Error('its metadata lists no broker')
  const nodes = new Map(
    brokers.sort((a, b) => a.nodeId - b.nodeId).map(({ nodeId, host, port }) => [nodeId, { host, port }]),
  )
  return { access, nodes, versions, features, settings: new Map() }
}

/** A broker tells only its own settings, so this asks the node by its advertised address. */
async function readSettings(target: Target, signal: AbortSignal): Promise<void> {
  const version = commonVersion(target.versions, 'DescribeConfigs')
  const [node] = target.nodes
  if (version === null || node === undefined) return
  const connection = await Connection.open(node[1], { tls: target.access.tls, trace: new Trace(), signal })
  if (target.access.sasl) await connection.logIn(target.access.sasl)
  const resources = [
    { resourceType: BROKER_RESOURCE, resourceName: String(node[0]), configurationKeys: null },
  ]
  const [result] = (await connection.send(apis.DescribeConfigs, version, { resources })).results
  if (result?.errorCode !== ErrorCode.NONE) return
  for (const { name, value } of result.configs) if (value !== null) target.settings.set(name, value)
}

/** Surveys the cluster through the first of `brokers` that answers. */
export async function discoverTarget(
  brokers: Address[],
  access: Access,
  outer?: AbortSignal,
): Promise<Target> {
  const done = new AbortController()
  const signal = outer ? AbortSignal.any([outer, done.signal]) : done.signal
  const failures: unknown[] = []
  try {
    for (const address of brokers) {
      try {
        const target = await survey(
          await Connection.open(address, { tls: access.tls, trace: new Trace(), signal }),
          access,
        )
        await readSettings(target, signal)
        return target
      } catch (error) {
        outer?.throwIfAborted()
        failures.push(error)
      }
    }
  } finally {
    done.abort()
  }
  const hint = failures.some((error) => error instanceof ConnectionClosed)
    ? '. Does it need other "tls" or "sasl" settings?'
    : ''
  const [cause] = failures
  const code = cause instanceof KafkaError ? cause.code : 'CONNECTION_FAILED'
  throw new KafkaError(code, `No broker could be tested: ${failures.map(messageOf).join('; ')}${hint}`, {
    cause,
  })
}
