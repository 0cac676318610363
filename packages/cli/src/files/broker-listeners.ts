// Kafka's settings for listeners and their security, as the mock's options.
import { posix } from 'node:path'
import type { MockListenerOptions, SaslMechanismName } from '@tidemark/mock-broker'
import { isLoopbackHost, messageOf, SASL_MECHANISMS } from '@tidemark/shared'
import { readCertificates, readKeyStore, readPem } from '../cluster/key-stores.ts'
import { jaasOptions } from '../cluster/sasl-properties.ts'
import { UsageError } from '../terminal/exit-status.ts'
import type { ImageSettings } from './image-settings.ts'
import { decodeText, readSecretFile } from './text.ts'

const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL']
/** Where the image looks for the files that its `…_FILENAME` and `…_CREDENTIALS` variables name. */
const SECRETS = '/etc/kafka/secrets'

interface Endpoint {
  host: string | undefined
  port: number
}

/** The listeners for clients, by name. One that is advertised on loopback, and so meant for the host, comes first. */
export async function listenerOptions(
  settings: ImageSettings,
  anyHost: string | undefined,
): Promise<[name: string, options: MockListenerOptions][]> {
  const advertised = endpointsOf(settings, 'advertised.listeners')
  const bound = endpointsOf(settings, 'listeners')
  if (bound.size === 0) for (const [name, { port }] of advertised) bound.set(name, { host: undefined, port })
  for (const name of settings.list('controller.listener.names')) {
    bound.delete(name.toUpperCase())
    advertised.delete(name.toUpperCase())
  }
  for (const [name, { host }] of advertised) {
    if (!bound.has(name)) throw settings.error('advertised.listeners', `${name} is not in KAFKA_LISTENERS`)
    if (host === '0.0.0.0') throw settings.error('advertised.listeners', 'clients cannot connect to 0.0.0.0')
  }
  const protocols = new Map(
    settings
      .list('listener.security.protocol.map')
      .map((pair) => pair.toUpperCase().split(/\s*:\s*/) as [string, string]),
  )
  const listeners: [string, MockListenerOptions][] = []
  for (const [name, { host = anyHost, port }] of bound) {
    const protocol = protocols.get(name) ?? name
    if (!PROTOCOLS.includes(protocol))
      throw settings.error(
        'listener.security.protocol.map',
        `it must give ${name} one of ${PROTOCOLS.join(', ')}`,
      )
    const told = advertised.get(name)
    const sasl = protocol.startsWith('SASL') ? await saslOf(settings, name) : undefined
    const tls = protocol.endsWith('SSL') ? await tlsOf(settings, name, sasl !== undefined) : undefined
    listeners.push([
      name,
      { host, port, advertisedHost: told?.host, advertisedPort: told?.port || undefined, tls, sasl },
    ])
  }
  const isForHost = ([, { advertisedHost = 'localhost' }]: [string, MockListenerOptions]): number =>
    Number(isLoopbackHost(advertisedHost))
  return listeners.sort((a, b) => isForHost(b) - isForHost(a))
}

function endpointsOf(settings: ImageSettings, setting: string): Map<string, Endpoint> {
  const endpoints = new Map<string, Endpoint>()
  for (const item of settings.list(setting)) {
    const [, name, bracketed, host = bracketed, port] =
      /^([\w-]+):\/\/(?:\[([\da-f:.]+)\]|([\w.-]+))?:(\d{1,5})$/i.exec(item) ?? []
    if (name === undefined || Number(port) > 65_535)
      throw settings.error(
        setting,
        'expected NAME://HOST:PORT for each listener, with commas between and no quotes',
      )
    if (endpoints.has(name.toUpperCase())) throw settings.error(setting, `it has ${name} twice`)
    endpoints.set(name.toUpperCase(), { host, port: Number(port) })
  }
  return endpoints
}

async function saslOf(settings: ImageSettings, listener: string): Promise<MockListenerOptions['sasl']> {
  const setting = settings.nameFor(listener, 'sasl.enabled.mechanisms')
  const enabled = settings.list(setting).map((name) => name.toUpperCase())
  const mechanisms: SaslMechanismName[] = SASL_MECHANISMS.filter((name) => enabled.includes(name))
  if (mechanisms.length === 0)
    throw settings.error(setting, `${listener} needs one of ${SASL_MECHANISMS.join(', ')}`)
  for (const mechanism of mechanisms) {
    const handler = settings.nameFor(
      listener,
      `${mechanism.toLowerCase()}.sasl.server.callback.handler.class`,
    )
    if (settings.get(handler))
      throw settings.error(handler, 'the mock cannot run a Java class to check logins')
  }
  const users = mechanisms.includes('PLAIN') ? await plainUsersOf(settings, listener) : {}
  return { mechanisms, users, tokens: mechanisms.includes('OAUTHBEARER') ? 'unsecured-jwt' : undefined }
}

async function plainUsersOf(settings: ImageSettings, listener: string): Promise<Record<string, string>> {
  const setting = `listener.name.${listener.toLowerCase()}.plain.sasl.jaas.config`
  const options = (await settings.read(setting, jaasOptions)) ?? (await loginFileOptions(settings, listener))
  const users = options.flatMap(([name, password]) =>
    name.startsWith('user_') ? [[name.slice(5), password]] : [],
  )
  if (users.length > 0) return Object.fromEntries(users)
  throw settings.error(
    setting,
    'PLAIN needs user_NAME="PASSWORD" here, or in the JAAS file that KAFKA_OPTS names',
  )
}

/** The options of the PLAIN login module in the JAAS file's section for this listener, or else for the server. */
async function loginFileOptions(settings: ImageSettings, listener: string): Promise<[string, string][]> {
  const path = /-Djava\.security\.auth\.login\.config=+"?([^\s"]+)/.exec(settings.env.KAFKA_OPTS ?? '')?.[1]
  if (path === undefined) return []
  const text = decodeText(path, await readSecretFile(path)).replace(
    /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g,
    '$1',
  )
  const sections = new Map(
    [...text.matchAll(/([\w.-]+)\s*\{((?:"(?:[^"\\]|\\.)*"|[^"}])*)\}/g)].map(([, name, body = '']) => [
      name,
      body,
    ]),
  )
  const section = sections.get(`${listener.toLowerCase()}.KafkaServer`) ?? sections.get('KafkaServer') ?? ''
  const entries = (section.match(/(?:"(?:[^"\\]|\\.)*"|[^";])+/g) ?? []).map((entry) => entry.trim())
  try {
    return entries.filter((entry) => /^\S*PlainLoginModule\s/.test(entry)).flatMap(jaasOptions)
  } catch (error) {
    throw new UsageError(`The JAAS file that KAFKA_OPTS names: ${messageOf(error)}`)
  }
}

async function tlsOf(
  settings: ImageSettings,
  listener: string,
  hasSasl: boolean,
): Promise<MockListenerOptions['tls']> {
  const read = <T>(name: string, use: (value: string) => T | Promise<T>): Promise<T | undefined> =>
    settings.read(settings.nameFor(listener, `ssl.${name}`), use)
  const secret = (file: string): string => posix.resolve(SECRETS, file)
  const secretText = async (file: string): Promise<string> =>
    decodeText(file, await readSecretFile(secret(file))).trim()
  const identity = (await read('keystore.filename', (file) => readKeyStore(secret(file)))) ??
    (await read('keystore.location', readKeyStore)) ?? {
      key: await read('keystore.key', readPem),
      cert: await read('keystore.certificate.chain', readCertificates),
    }
  const pfx = 'pfx' in identity ? identity.pfx : undefined
  if (!pfx && !(identity.key && identity.cert))
    throw settings.error('ssl.keystore.location', `${listener} needs a key store, in PKCS12 or PEM`)
  const store = pfx ? 'keystore' : 'key'
  const passphrase =
    (await read(`${store}.credentials`, secretText)) ?? (await read(`${store}.password`, String))
  // With SASL, Kafka asks for a certificate only if the listener's own setting says so.
  const setting = settings.nameFor(listener, 'ssl.client.auth')
  const clientAuth =
    (hasSasl && setting === 'ssl.client.auth' ? undefined : settings.get(setting)?.toLowerCase()) ?? 'none'
  if (clientAuth === 'none') return { ...identity, passphrase }
  if (clientAuth !== 'required' && clientAuth !== 'requested')
    throw settings.error(setting, 'expected required, requested or none')
  const ca =
    (await read('truststore.filename', (file) => readCertificates(secret(file)))) ??
    (await read('truststore.location', readCertificates)) ??
    (await read('truststore.certificates', readCertificates))
  if (ca === undefined)
    throw settings.error('ssl.truststore.location', `${listener} needs it to check its clients`)
  return { ...identity, passphrase, ca, requestCert: true, rejectUnauthorized: clientAuth === 'required' }
}
