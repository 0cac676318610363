import type { Client } from '@tidemark/client'
import type { Command } from 'commander'
import type { Terminal } from '../terminal/terminal.ts'

export interface ConnectionFlags {
  brokers?: string
  commandConfig?: string
  tls?: boolean
  tlsCa?: string
  tlsCert?: string
  tlsKey?: string
  saslMechanism?: string
  saslUsername?: string
}

export const CONNECTION_FLAG_NAMES: (keyof ConnectionFlags)[] = [
  'brokers',
  'commandConfig',
  'tls',
  'tlsCa',
  'tlsCert',
  'tlsKey',
  'saslMechanism',
  'saslUsername',
]

/** Adds the flags that say how to reach a cluster. Call it after the command's own. */
export function addConnectionFlags(command: Command): Command {
  return command
    .optionsGroup('Connection (also from the environment, as in TIDEMARK_BROKERS):')
    .option('-b, --brokers <list>', 'host:port of one or more brokers, with commas')
    .option('--command-config <file>', "a client.properties file, as for Kafka's tools")
    .option('--tls', 'connect with TLS')
    .option('--tls-ca <file>', 'trust these certificates (PEM: a file or its text)')
    .option('--tls-cert <file>', 'the client certificate (PEM)')
    .option('--tls-key <file>', 'its private key (PEM)')
    .option('--sasl-mechanism <name>', 'PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER')
    .option('--sasl-username <name>', 'the password comes from TIDEMARK_SASL_PASSWORD')
}

/** Runs `work` with a client for the cluster that the flags, a properties file or the environment name. */
export async function withClient<T>(
  flags: ConnectionFlags,
  terminal: Terminal,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const { connectionSettings } = await import('./connection-settings.ts')
  const settings = await connectionSettings(flags, terminal)
  const { createClient } = await import('@tidemark/client')
  const client = createClient({ missingTopicTimeoutMs: 1000, ...settings, logger: terminal.logger })
  try {
    return await work(client)
  } finally {
    await client.close()
  }
}
