// The connection settings of a client.properties file, under Java's names and librdkafka's.
import { parseBrokers } from '@tidemark/shared'
import { parseProperties } from '../files/properties.ts'
import { readSecretFile } from '../files/text.ts'
import { UsageError } from '../terminal/exit-status.ts'
import type { Access } from './access.ts'
import { readCertificates, readKeyStore, readPem } from './key-stores.ts'
import { saslOf } from './sasl-properties.ts'
import { Settings } from './settings.ts'

const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL']
/** Settings that Java needs and Node does not. */
const NEEDLESS =
  /^(ssl\.(truststore\.(type|password)|keystore\.type|(enabled\.)?protocols?)|sasl\..*handler\.class)$/

export async function readClientProperties(path: string, warn: (message: string) => void): Promise<Access> {
  const settings = new Settings(path, parseProperties(path, await readSecretFile(path), warn))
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
    ...(protocol?.startsWith('SASL') && (await saslOf(settings, (message) => warn(`${path}: ${message}`)))),
  }
  const unused = security.filter((name) => settings.unread.has(name) && !NEEDLESS.test(name))
  if (unused.length > 0) warn(`${path}: not used: ${unused.join(', ')}`)
  if (Object.values(access).every((value) => value === undefined))
    throw new UsageError(`${path} has no connection settings, such as bootstrap.servers or security.protocol`)
  return access
}

async function tlsOf(settings: Settings): Promise<Access> {
  const store = await settings.read('ssl.keystore.location', readKeyStore)
  const storePassword = settings.get('ssl.keystore.password')
  const keyPassword = settings.get('ssl.key.password')
  const identification = settings.get('ssl.endpoint.identification.algorithm')
  return {
    tls: true,
    ca:
      (await settings.read('ssl.truststore.certificates', readCertificates)) ??
      (await settings.read('ssl.truststore.location', readCertificates)) ??
      (await settings.read('ssl.ca.pem', readCertificates)) ??
      (await settings.read('ssl.ca.location', readCertificates)),
    cert:
      (await settings.read('ssl.keystore.certificate.chain', readCertificates)) ??
      (await settings.read('ssl.certificate.pem', readCertificates)) ??
      (await settings.read('ssl.certificate.location', readCertificates)),
    key:
      (await settings.read('ssl.keystore.key', readPem)) ??
      (await settings.read('ssl.key.pem', readPem)) ??
      (await settings.read('ssl.key.location', readPem)),
    ...store,
    passphrase: store?.pfx ? (storePassword ?? keyPassword) : keyPassword,
    checkHostName: identification !== '' && identification !== 'none',
  }
}
