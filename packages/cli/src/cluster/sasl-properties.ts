// The SASL settings of a client.properties file, under the names of Java, librdkafka and Strimzi.
import { decodeText, readSecretFile } from '../files/text.ts'
import { type Access, saslMechanismOf } from './access.ts'
import type { Settings } from './settings.ts'

const JAAS_ENTRY = /^[\w.$]+\s+(?:required|requisite|sufficient|optional)\b(.*?)[\s;]*$/is
const JAAS_OPTION =
  /\s*([\w.\u00c0-\u024f-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s"';“”=][^\s"';“”]*))/gsy
const EXTENSION = /^(?:extension_|oauth\.sasl\.extension\.)/
/** Strimzi prefers these grants to a client's secret, and they log in as someone else. */
const OTHER_GRANT = /^oauth\.(refresh\.token|password\.grant\.username)/

export async function saslOf(settings: Settings, warn: (message: string) => void): Promise<Access> {
  const mechanism =
    (await settings.read('sasl.mechanism', saslMechanismOf)) ??
    (await settings.read('sasl.mechanisms', saslMechanismOf))
  if (mechanism === undefined)
    throw settings.error(
      'security.protocol',
      "the file must also set sasl.mechanism; Kerberos, Java's default, is not supported",
    )
  const jaas = await settings.inside('sasl.jaas.config', jaasOptions)
  const extensions = [...jaas.unread].filter((name) => EXTENSION.test(name))
  const access: Access = {
    mechanism,
    username: jaas.get('username') ?? settings.get('sasl.username'),
    password: jaas.get('password') ?? settings.get('sasl.password'),
    extensions: Object.fromEntries(
      extensions.map((name) => [name.replace(EXTENSION, ''), jaas.get(name) ?? '']),
    ),
    oauth: (await kafkaOauth(settings, jaas)) ?? (await strimziOauth(jaas)),
  }
  if (jaas.unread.size > 0) warn(`not used in sasl.jaas.config: ${[...jaas.unread].join(', ')}`)
  return access
}

function kafkaOauth(settings: Settings, jaas: Settings): Promise<Access['oauth']> {
  return settings.read('sasl.oauthbearer.token.endpoint.url', (tokenEndpoint) => {
    const clientId =
      settings.get('sasl.oauthbearer.client.credentials.client.id') ??
      settings.get('sasl.oauthbearer.client.id') ??
      jaas.get('clientId')
    const clientSecret =
      settings.get('sasl.oauthbearer.client.credentials.client.secret') ??
      settings.get('sasl.oauthbearer.client.secret') ??
      jaas.get('clientSecret')
    if (!clientId || !clientSecret) throw new Error('needs clientId and clientSecret in sasl.jaas.config')
    const scope = settings.get('sasl.oauthbearer.scope') ?? jaas.get('scope')
    const urlEncodeCredentials = settings.get('sasl.oauthbearer.header.urlencode')?.toLowerCase() === 'true'
    return { tokenEndpoint, clientId, clientSecret, scope, urlEncodeCredentials }
  })
}

/** Takes Strimzi's ways to a token in Strimzi's order. One that has no equivalent leaves its options unread. */
async function strimziOauth(jaas: Settings): Promise<Access['oauth']> {
  const token =
    (await jaas.read('oauth.access.token.location', tokenFile)) ??
    (await jaas.read('oauth.access.token', (text) => () => text))
  if (token !== undefined) return { token }
  const grant = 'oauth.client.credentials.grant.type'
  if (jaas.unread.has(grant) && jaas.get(grant) !== 'client_credentials') {
    jaas.unread.add(grant)
    return undefined
  }
  if ([...jaas.unread].some((name) => OTHER_GRANT.test(name))) return undefined
  return jaas.read('oauth.client.secret', (clientSecret) => {
    const tokenEndpoint = jaas.get('oauth.token.endpoint.uri')
    const clientId = jaas.get('oauth.client.id')
    if (!tokenEndpoint || !clientId) throw new Error('needs oauth.token.endpoint.uri and oauth.client.id')
    const audience = jaas.get('oauth.audience')
    const scope = jaas.get('oauth.scope') || undefined
    const parameters = audience ? { audience } : undefined
    // Strimzi's handler always encodes them, where Kafka's own does so only when told to.
    return { tokenEndpoint, clientId, clientSecret, scope, parameters, urlEncodeCredentials: true }
  })
}

/** Reads the file now, to fail early, and again at each login, since Kubernetes replaces it. */
async function tokenFile(path: string): Promise<() => Promise<string>> {
  const read = async (): Promise<string> => decodeText(path, await readSecretFile(path)).trim()
  await read()
  return read
}

export function jaasOptions(entry: string): [name: string, value: string][] {
  const [, text] = JAAS_ENTRY.exec(entry) ?? []
  const matches = [...(text ?? '').matchAll(JAAS_OPTION)]
  if (matches.map(([whole]) => whole).join('') !== text)
    throw new Error('expected LoginModule required username="…" password="…"; with straight quotes')
  return matches.map(([, name = '', double, single, bare]) => [
    name,
    bare ?? (double ?? single ?? '').replace(/\\(.)/gs, '$1'),
  ])
}
