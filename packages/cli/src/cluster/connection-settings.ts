// Merges the three sources of connection settings. A flag wins over the file, and the file over the environment.
import { createSecureContext, type ConnectionOptions as TlsOptions } from 'node:tls'
import type { ClientOptions, SaslOptions } from '@tidemark/client'
import { messageOf } from '@tidemark/shared'
import { UsageError } from '../terminal/exit-status.ts'
import type { Streams, Terminal } from '../terminal/terminal.ts'
import { type Access, readClientProperties, saslMechanismOf } from './client-properties.ts'
import type { ConnectionFlags } from './connection-flags.ts'
import { readCertificates, readPem } from './key-stores.ts'

export type ConnectionSettings = Pick<ClientOptions, 'brokers' | 'clientId' | 'requestTimeoutMs' | 'sasl'> & {
  brokers: string
  tls?: TlsOptions
}

export async function connectionSettings(
  flags: ConnectionFlags,
  terminal: Terminal,
): Promise<ConnectionSettings> {
  const { env } = terminal.streams
  const path = flags.commandConfig ?? (env.TIDEMARK_COMMAND_CONFIG || undefined)
  const layers: Access[] = [
    { ...(await fromFlags(environmentFlags(env))), password: env.TIDEMARK_SASL_PASSWORD || undefined },
    path === undefined ? {} : await readClientProperties(path, terminal.warn.bind(terminal)),
    await fromFlags(flags),
  ]
  const access: Access = Object.fromEntries(
    layers.flatMap((layer) => Object.entries(layer)).filter(([, value]) => value !== undefined),
  )
  const { brokers, clientId = 'tidemark-cli', requestTimeoutMs } = access
  if (brokers === undefined)
    throw new UsageError('Name the cluster with --brokers HOST:PORT, TIDEMARK_BROKERS or --command-config')
  return { brokers, clientId, requestTimeoutMs, tls: tlsOf(access), sasl: saslOf(access, env) }
}

function environmentFlags(env: Streams['env']): ConnectionFlags {
  const read = (name: string): string | undefined => env[`TIDEMARK_${name}`]?.trim() || undefined
  const tls = read('TLS')
  if (tls !== undefined && !/^(1|0|true|false)$/i.test(tls))
    throw new UsageError('TIDEMARK_TLS must be true or false')
  return {
    brokers: read('BROKERS'),
    tls: tls === undefined ? undefined : /^(1|true)$/i.test(tls),
    tlsCa: read('TLS_CA'),
    tlsCert: read('TLS_CERT'),
    tlsKey: read('TLS_KEY'),
    saslMechanism: read('SASL_MECHANISM'),
    saslUsername: read('SASL_USERNAME'),
  }
}

async function fromFlags(flags: ConnectionFlags): Promise<Access> {
  const { brokers, tls, tlsCa, tlsCert, tlsKey, saslMechanism, saslUsername } = flags
  return {
    brokers,
    tls: tls ?? ((tlsCa ?? tlsCert ?? tlsKey) === undefined ? undefined : true),
    ca: tlsCa === undefined ? undefined : await readCertificates(tlsCa),
    cert: tlsCert === undefined ? undefined : await readCertificates(tlsCert),
    key: tlsKey === undefined ? undefined : await readPem(tlsKey),
    mechanism:
      saslMechanism === undefined
        ? undefined
        : saslMechanismOf(saslMechanism, (problem) => new UsageError(`The SASL mechanism ${problem}`)),
    username: saslUsername,
  }
}

function tlsOf({ tls, ca, cert, key, pfx, passphrase, checkHostName }: Access): TlsOptions | undefined {
  if (!tls) return undefined
  if ((cert === undefined) !== (key === undefined))
    throw new UsageError('A client certificate and its private key must be given together')
  const options: TlsOptions = { ca, cert, key, passphrase, pfx: cert === undefined ? pfx : undefined }
  try {
    createSecureContext(options)
  } catch (cause) {
    throw new UsageError(
      `Cannot use the client's key and certificate; is the password right? (${messageOf(cause)})`,
    )
  }
  return checkHostName === false ? { ...options, checkServerIdentity: () => undefined } : options
}

function saslOf(access: Access, env: Streams['env']): SaslOptions | undefined {
  const { mechanism, username, password, oauth, extensions } = access
  if (mechanism === null) return undefined
  if (mechanism === undefined) {
    if (username === undefined) return undefined
    throw new UsageError('A SASL user name needs --sasl-mechanism')
  }
  if (mechanism === 'OAUTHBEARER') {
    if (oauth !== undefined) return { mechanism, extensions, ...oauth }
    const token = env.TIDEMARK_SASL_TOKEN
    if (token) return { mechanism, extensions, token: () => token }
    throw new UsageError('OAUTHBEARER needs TIDEMARK_SASL_TOKEN, or a token endpoint in --command-config')
  }
  if (username && password) return { mechanism, username, password }
  throw new UsageError(
    `${mechanism} needs --sasl-username and TIDEMARK_SASL_PASSWORD, or sasl.jaas.config in --command-config`,
  )
}
