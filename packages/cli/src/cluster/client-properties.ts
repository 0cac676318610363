// The connection settings of a client.properties file, under Java's names and librdkafka's.
import { messageOf, parseBrokers, SASL_MECHANISMS } from '@tidemark/shared'
import { type Property, parseProperties } from '../files/properties.ts'
import { lineError, readText } from '../files/text.ts'
import { UsageError } from '../terminal/exit-status.ts'
import { pemBlocks, readCertificates, readKeyStore, readPem } from './key-stores.ts'

const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL']
const JAAS_ENTRY = /^[\w.$]+\s+(?:required|requisite|sufficient|optional)\b(.*?)[\s;]*$/is
const JAAS_OPTION = /\s*([\w.-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s"';“”]+))/gsy
/** Settings that Java needs and Node does not. */
const NEEDLESS =
  /^(ssl\.(truststore\.(type|password)|keystore\.type|(enabled\.)?protocols?)|sasl\..*handler\.class)$/

/** What one source says about reaching a cluster. What it leaves undefined may come from another. */
export interface Access {
  brokers?: string
  clientId?: string
  requestTimeoutMs?: number
  tls?: boolean
  ca?: string
  cert?: string
  key?: string
  pfx?: Buffer
  passphrase?: string
  checkHostName?: boolean
  /** Null turns SASL off. */
  mechanism?: (typeof SASL_MECHANISMS)[number] | null
  username?: string
  password?: string
  oauth?: { tokenEndpoint: string; clientId: string; clientSecret: string; scope?: string }
  extensions?: Record<string, string>
}

export function saslMechanismOf(text: string, fail: (problem: string) => Error): Access['mechanism'] {
  const mechanism = SASL_MECHANISMS.find((name) => name === text.toUpperCase())
  if (mechanism === undefined) throw fail(`must be one of ${SASL_MECHANISMS.join(', ')}`)
  return mechanism
}

/** A file's settings, which remembers those that were asked for. */
class Settings {
  readonly unread: Set<string>
  readonly #path: string
  readonly #properties: Map<string, Property>

  constructor(path: string, properties: Map<string, Property>) {
    this.#path = path
    this.#properties = properties
    this.unread = new Set(properties.keys())
  }

  get(name: string): string | undefined {
    this.unread.delete(name)
    return this.#properties.get(name)?.value
  }

  /** Reads a setting that is there and not empty, and puts its line on any failure. */
  async read<T>(name: string, use: (value: string) => T | Promise<T>): Promise<T | undefined> {
    const value = this.get(name)
    try {
      return value ? await use(value) : undefined
    } catch (error) {
      throw this.error(
        name,
        messageOf(error) + (/^["']/.test(value ?? '') ? '. A value takes no quotes' : ''),
      )
    }
  }

  error(name: string, problem: string): Error {
    return lineError(this.#path, this.#properties.get(name)?.line ?? 1, `${name}: ${problem}`)
  }
}

export async function readClientProperties(path: string, warn: (message: string) => void): Promise<Access> {
  const settings = new Settings(path, parseProperties(path, await readText(path), warn))
  const security = [...settings.unread].filter((name) => /^(ssl|sasl|security)\./.test(name))
  const protocol = await settings.read('security.protocol', (value) => {
    if (PROTOCOLS.includes(value.toUpperCase())) return value.toUpperCase()
    throw new Error(`must be one of ${PROTOCOLS.join(', ')}`)
  })
  // A guess could send a password in the clear.
  if (protocol === undefined && security[0] !== undefined)
    throw settings.error(security[0], 'the file must also set security.protocol')
  const access: Access = {
    brokers: await settings.read('bootstrap.servers', (value) => parseBrokers(value) && value),
    clientId: settings.get('client.id') || undefined,
    requestTimeoutMs: await settings.read('request.timeout.ms', (value) => {
      if (/^[1-9]\d{0,8}$/.test(value)) return Number(value)
      throw new Error('must be a whole number of milliseconds')
    }),
    ...(protocol !== undefined && { tls: false, mechanism: null }),
    ...(protocol?.endsWith('SSL') && (await tlsOf(settings))),
    ...(protocol?.startsWith('SASL') && (await saslOf(settings))),
  }
  const unused = security.filter((name) => settings.unread.has(name) && !NEEDLESS.test(name))
  if (unused.length > 0) warn(`${path}: not used: ${unused.join(', ')}`)
  if (Object.values(access).every((value) => value === undefined))
    throw new UsageError(`${path} has no connection settings, such as bootstrap.servers or security.protocol`)
  return access
}

async function tlsOf(settings: Settings): Promise<Access> {
  const store = await settings.read('ssl.keystore.location', readKeyStore)
  const [storePassword, keyPassword] = ['ssl.keystore.password', 'ssl.key.password'].map((name) =>
    settings.get(name),
  )
  const identification = settings.get('ssl.endpoint.identification.algorithm')
  return {
    tls: true,
    ca:
      (await settings.read('ssl.truststore.certificates', pemBlocks)) ??
      (await settings.read('ssl.truststore.location', readCertificates)) ??
      (await settings.read('ssl.ca.location', readCertificates)),
    cert:
      (await settings.read('ssl.keystore.certificate.chain', pemBlocks)) ??
      (await settings.read('ssl.certificate.location', readCertificates)),
    key:
      (await settings.read('ssl.keystore.key', pemBlocks)) ??
      (await settings.read('ssl.key.location', readPem)),
    ...store,
    passphrase: store?.pfx ? (storePassword ?? keyPassword) : keyPassword,
    checkHostName: identification !== '' && identification !== 'none',
  }
}

async function saslOf(settings: Settings): Promise<Access> {
  const mechanismOf = (value: string): Access['mechanism'] =>
    saslMechanismOf(value, (problem) => new Error(problem))
  const mechanism =
    (await settings.read('sasl.mechanism', mechanismOf)) ??
    (await settings.read('sasl.mechanisms', mechanismOf))
  if (mechanism === undefined)
    throw settings.error(
      'security.protocol',
      "the file must also set sasl.mechanism; Kerberos, Java's default, is not supported",
    )
  const jaas = (await settings.read('sasl.jaas.config', jaasOptions)) ?? new Map<string, string>()
  const extensions = [...jaas].filter(([name]) => name.startsWith('extension_'))
  const credential = (name: string): string | undefined =>
    settings.get(`sasl.oauthbearer.client.credentials.client.${name}`) ??
    settings.get(`sasl.oauthbearer.client.${name}`)
  return {
    mechanism,
    username: jaas.get('username') ?? settings.get('sasl.username'),
    password: jaas.get('password') ?? settings.get('sasl.password'),
    extensions: Object.fromEntries(
      extensions.map(([name, value]) => [name.slice('extension_'.length), value]),
    ),
    oauth: await settings.read('sasl.oauthbearer.token.endpoint.url', (tokenEndpoint) => {
      const clientId = credential('id') ?? jaas.get('clientId')
      const clientSecret = credential('secret') ?? jaas.get('clientSecret')
      if (!clientId || !clientSecret) throw new Error('needs clientId and clientSecret in sasl.jaas.config')
      return {
        tokenEndpoint,
        clientId,
        clientSecret,
        scope: settings.get('sasl.oauthbearer.scope') ?? jaas.get('scope'),
      }
    }),
  }
}

function jaasOptions(entry: string): Map<string, string> {
  const [, text] = JAAS_ENTRY.exec(entry) ?? []
  const matches = [...(text ?? '').matchAll(JAAS_OPTION)]
  if (matches.map(([whole]) => whole).join('') !== text)
    throw new Error('expected LoginModule required username="…" password="…"; with straight quotes')
  return new Map(
    matches.map(([, name = '', double, single, bare]) => [
      name,
      bare ?? (double ?? single ?? '').replace(/\\(.)/gs, '$1'),
    ]),
  )
}
