// Merges the three sources of connection settings. A flag wins over the file, and the file over the environment.
import { createSecureContext, type ConnectionOptions as TlsOptions } from 'node:tls'
import type { ClientOptions, SaslOptions } from '@tidemark/client'
import { messageOf } from '@tidemark/shared'
import { UsageError } from '../terminal/exit-status.ts'
import type { Streams, Terminal } from '../terminal/terminal.ts'
import { type Access, saslMechanismOf } from './access.ts'
import { readClientProperties } from './client-properties.ts'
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
    await fromEnvironment(env),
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

async function fromEnvironment(env: Streams['env']): Promise<Access> {
  const read = <T>(name: string, use: Reader<T>): Promise<T | undefined> =>
    readNamed(name, env[name]?.trim() || undefined, use)
  return withImpliedTls({
    brokers: await read('TIDEMARK_BROKERS', String),
    tls: await read('TIDEMARK_TLS', (text) => {
      if (/^(1|0|true|false)$/i.test(text)) return /^(1|true)$/i.test(text)
      throw new Error('must be true or false')
    }),
    ca: await read('TIDEMARK_TLS_CA', readCertificates),
    cert: await read('TIDEMARK_TLS_CERT', readCertificates),
    key: await read('TIDEMARK_TLS_KEY', readPem),
    mechanism: await read('TIDEMARK_SASL_MECHANISM', saslMechanismOf),
    username: await read('TIDEMARK_SASL_USERNAME', String),
    password: env.TIDEMARK_SASL_PASSWORD || undefined,
  })
}

async function fromFlags(flags: ConnectionFlags): Promise<Access> {
  return withImpliedTls({
    brokers: flags.brokers,
    tls: flags.tls,
    ca: await readNamed('--tls-ca', flags.tlsCa, readCertificates),
    cert: await readNamed('--tls-cert', flags.tlsCert, readCertificates),
    key: await readNamed('--tls-key', flags.tlsKey, readPem),
    mechanism: await readNamed('--sasl-mechanism', flags.saslMechanism, saslMechanismOf),
    username: flags.saslUsername,
  })
}

type Reader<T> = (text: string) => T | Promise<T>

/** A failure names the flag or variable, since it cannot show the value. */
async function readNamed<T>(name: string, text: string | undefined, use: Reader<T>): Promise<T | undefined> {
  try {
    return text === undefined ? undefined : await use(text)
  } catch (error) {
    throw new UsageError(`${name}: ${messageOf(error)}`)
  }
}

function withImpliedTls(access: Access): Access {
  const { tls, ca, cert, key } = access
  return { ...access, tls: tls ?? ((ca ?? cert ?? key) === undefined ? undefined : true) }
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
    throw new UsageError(
      "OAUTHBEARER needs TIDEMARK_SASL_TOKEN, or in --command-config a token, or a token endpoint with a client's id and secret",
    )
  }
  if (username && password) return { mechanism, username, password }
  throw new UsageError(
    `${mechanism} needs --sasl-username and TIDEMARK_SASL_PASSWORD, or sasl.jaas.config in --command-config`,
  )
}
