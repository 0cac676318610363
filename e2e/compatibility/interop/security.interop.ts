// The mock's TLS and SASL, against librdkafka (through kcat) and kafkajs.
import { execFile } from 'node:child_process'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { Kafka, logLevel } from 'kafkajs'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { selfSigned } from '../../support/certificates.ts'
import { installKcat } from './toolchains.ts'

const [server, client] = await Promise.all([selfSigned('broker'), selfSigned('client')])
// SCRAM escapes the comma and the equals sign.
const USER = { username: 'ann,b=c', password: 'flood tide' }
const PASSWORD_MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']
const MUTUAL = { ...server, ca: client.cert, requestCert: true }

async function secured(options) {
  const cluster = await startMockCluster({ topics: { vault: 1 }, logger: silentLogger, ...options })
  onTestFinished(() => cluster.close())
  await cluster.append('vault', [{ value: 'treasure' }])
  return cluster
}

const sasl = { users: { [USER.username]: USER.password }, tokens: 'unsecured-jwt' }

describe('librdkafka', () => {
  const files = {}
  beforeAll(async () => {
    await installKcat()
    const directory = await mkdtemp(join(tmpdir(), 'tidemark-interop-'))
    for (const [name, pem] of Object.entries({
      ca: server.cert,
      certificate: client.cert,
      key: client.key,
    })) {
      files[name] = join(directory, name)
      await writeFile(files[name], pem)
    }
    return () => rm(directory, { recursive: true })
  })

  async function read(cluster, settings) {
    const all = { 'ssl.ca.location': files.ca, 'fetch.wait.max.ms': 10, ...settings }
    const options = Object.entries(all).flatMap(([name, value]) => ['-X', `${name}=${value}`])
    const words = ['-b', cluster.brokers[0], ...options, '-m', '3', '-C', '-t', 'vault', '-c', '1']
    return (await promisify(execFile)('kcat', words, { timeout: 60_000 })).stdout.trim()
  }

  test.each(PASSWORD_MECHANISMS)('%s over TLS takes the password, and no other', async (mechanism) => {
    const cluster = await secured({ tls: server, sasl })
    const settings = {
      'security.protocol': 'SASL_SSL',
      'sasl.mechanism': mechanism,
      'sasl.username': USER.username,
    }
    expect(await read(cluster, { ...settings, 'sasl.password': USER.password })).toBe('treasure')
    await expect(read(cluster, { ...settings, 'sasl.password': 'ebb' })).rejects.toThrow(
      /SASL authentication error/,
    )
  })

  test('OAUTHBEARER takes an unsigned token', async () => {
    const settings = {
      'security.protocol': 'SASL_PLAINTEXT',
      'sasl.mechanism': 'OAUTHBEARER',
      'enable.sasl.oauthbearer.unsecure.jwt': true,
      'sasl.oauthbearer.config': 'principal=ann',
    }
    expect(await read(await secured({ sasl }), settings)).toBe('treasure')
  })

  test('mutual TLS needs the client certificate', async () => {
    const cluster = await secured({ tls: MUTUAL })
    const identity = { 'ssl.certificate.location': files.certificate, 'ssl.key.location': files.key }
    expect(await read(cluster, { 'security.protocol': 'SSL', ...identity })).toBe('treasure')
    await expect(read(cluster, { 'security.protocol': 'SSL' })).rejects.toThrow(/certificate required/)
  })
})

describe('kafkajs', () => {
  async function connect(cluster, config) {
    const admin = new Kafka({
      brokers: [...cluster.brokers],
      logLevel: logLevel.NOTHING,
      retry: { retries: 0 },
      ...config,
    }).admin()
    onTestFinished(() => admin.disconnect())
    await admin.connect()
    return admin
  }

  test.each(PASSWORD_MECHANISMS)('%s over mutual TLS takes the password, and no other', async (mechanism) => {
    const cluster = await secured({ tls: MUTUAL, sasl })
    const ssl = { ...client, ca: server.cert }
    const admin = await connect(cluster, { ssl, sasl: { mechanism, ...USER } })
    expect(await admin.listTopics()).toEqual(['vault'])
    await expect(
      connect(cluster, { ssl, sasl: { mechanism, ...USER, password: 'ebb' } }),
    ).rejects.toMatchObject({
      name: 'KafkaJSSASLAuthenticationError',
    })
  })

  test('OAUTHBEARER authenticates again on a live connection', async () => {
    const cluster = await secured({
      sasl: { tokens: ['good'] },
      config: { 'connections.max.reauth.ms': 60_000 },
    })
    const oauthBearerProvider = async () => ({ value: 'good' })
    // With a threshold as long as the session, kafkajs renews it before every request.
    const config = {
      sasl: { mechanism: 'oauthbearer', oauthBearerProvider },
      reauthenticationThreshold: 60_000,
    }
    const admin = await connect(cluster, config)
    const count = (api) => cluster.requests({ api }).length
    await admin.listTopics()
    const before = { connections: count('ApiVersions'), sessions: count('SaslAuthenticate') }
    expect(await admin.listTopics()).toEqual(['vault'])
    expect(count('SaslAuthenticate')).toBeGreaterThan(before.sessions)
    expect(count('ApiVersions')).toBe(before.connections)
  })
})
