import type { ConnectionOptions } from 'node:tls'
import { type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import kafkajs, { type SASLOptions } from 'kafkajs'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { describeWithOpenssl, type KeyPair, selfSigned } from '../../support/certificates.ts'

describeWithOpenssl('kafkajs against a mock with TLS', () => {
  let server: KeyPair
  let client: KeyPair
  beforeAll(async () => {
    server = await selfSigned('server')
    client = await selfSigned('client')
  })

  async function start(options: MockClusterOptions) {
    const cluster = await startMockCluster({ topics: { orders: 1 }, ...options })
    onTestFinished(() => cluster.close())
    return async (ssl: ConnectionOptions, sasl?: SASLOptions) => {
      const timeouts = { connectionTimeout: 30_000, retry: { retries: 0 } }
      const settings = { brokers: cluster.brokers, ssl: { ca: server.cert, ...ssl }, sasl, ...timeouts }
      const admin = new kafkajs.Kafka({ ...settings, logLevel: kafkajs.logLevel.NOTHING }).admin(timeouts)
      try {
        await admin.connect()
        return await admin.listTopics()
      } finally {
        await admin.disconnect()
      }
    }
  }

  test('mutual TLS admits only a trusted certificate', async () => {
    const listTopics = await start({ tls: { ...server, ca: client.cert, requestCert: true } })
    await expect(listTopics({})).rejects.toThrow()
    await expect(listTopics(server)).rejects.toThrow()
    expect(await listTopics(client)).toEqual(['orders'])
  })

  test.each(['plain', 'scram-sha-256', 'scram-sha-512'] as const)(
    '%s admits only the right password',
    async (mechanism) => {
      const listTopics = await start({ tls: server, sasl: { users: { ann: 'secret' } } })
      const as = (password: string) => ({ mechanism, username: 'ann', password }) as SASLOptions
      await expect(listTopics({}, as('wrong'))).rejects.toThrow('Authentication failed')
      expect(await listTopics({}, as('secret'))).toEqual(['orders'])
    },
  )
})
