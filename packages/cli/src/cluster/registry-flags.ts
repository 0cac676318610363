import type { SchemaRegistry, SchemaRegistryOptions } from '@tidemark/client'
import { messageOf } from '@tidemark/shared'
import type { Command } from 'commander'
import { UsageError } from '../terminal/exit-status.ts'
import type { Streams } from '../terminal/terminal.ts'

export interface RegistryFlags {
  registry?: string
  registryCa?: string
  decodeKeys?: boolean
}

export function addRegistryFlags(command: Command): Command {
  return command
    .optionsGroup('Schema Registry (log in with TIDEMARK_REGISTRY_USERNAME and TIDEMARK_REGISTRY_PASSWORD):')
    .option('--registry <url>', 'decode Avro, Protobuf and JSON Schema values through this registry')
    .option('--registry-ca <file>', 'trust these certificates for it (PEM: a file or its text)')
    .option('--decode-keys', 'decode the keys too')
}

/** Null without `--registry`. */
export async function openRegistry(
  flags: RegistryFlags,
  env: Streams['env'],
): Promise<SchemaRegistry | null> {
  const { registry: url, registryCa, decodeKeys } = flags
  if (url === undefined) {
    if ((registryCa ?? decodeKeys) === undefined) return null
    throw new UsageError('--registry-ca and --decode-keys need --registry')
  }
  const { readCertificates } = await import('./key-stores.ts')
  const ca = await Promise.resolve(registryCa && readCertificates(registryCa)).catch((error: unknown) => {
    throw new UsageError(`--registry-ca: ${messageOf(error)}`)
  })
  const { schemaRegistry } = await import('@tidemark/client')
  return schemaRegistry({ url, auth: authOf(env), tls: ca ? { ca } : undefined })
}

function authOf(env: Streams['env']): SchemaRegistryOptions['auth'] {
  const { TIDEMARK_REGISTRY_USERNAME: username, TIDEMARK_REGISTRY_PASSWORD: password } = env
  if (username && password) return { username, password }
  if (username || password)
    throw new UsageError('TIDEMARK_REGISTRY_USERNAME and TIDEMARK_REGISTRY_PASSWORD must be given together')
  return env.TIDEMARK_REGISTRY_TOKEN ? { token: env.TIDEMARK_REGISTRY_TOKEN } : undefined
}
