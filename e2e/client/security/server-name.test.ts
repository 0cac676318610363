import type { LookupFunction } from 'node:net'
import { startMockCluster } from '@tidemark/mock-broker'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { describeWithOpenssl, type KeyPair, selfSigned } from '../../support/certificates.ts'
import { clientFor } from '../../support/clients.ts'

describeWithOpenssl("the broker's name in TLS", () => {
  let pair: KeyPair
  beforeAll(async () => {
    pair = await selfSigned('server', 'DNS:kafka.test,IP:127.0.0.1')
  })

  /** Sends a record to `host`, which has the addresses `ips`, and gives the names that the broker was called by. */
  async function namesSent(host: string, tls = {}, ips = ['127.0.0.1']): Promise<string[]> {
    const names = new Set<string>()
    const mock = await startMockCluster({
      topics: { orders: 1 },
      advertisedHost: host,
      tls: {
        ...pair,
        SNICallback(name, done) {
          names.add(name)
          done(null)
        },
      },
    })
    onTestFinished(() => mock.close())
    const found = ips.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }))
    const lookup: LookupFunction = (_host, _options, done) => done(null, found)
    const client = clientFor(mock.brokers, { tls: { ca: pair.cert, lookup, ...tls } })
    await client.producer().send({ topic: 'orders', value: 'x' })
    return [...names]
  }

  test.each([
    ['kafka.test', {}, ['kafka.test']],
    ['kafka.test.', {}, ['kafka.test']],
    ['other.test', { rejectUnauthorized: false }, ['other.test']],
    ['other.test', { servername: 'kafka.test.' }, ['kafka.test']],
    ['127.0.0.1', {}, []],
  ])('%s with %j is announced as %j', async (host, tls, names) => {
    expect(await namesSent(host, tls)).toEqual(names)
  })

  test('a name with several addresses is announced and checked as a name', async () => {
    const ips = ['127.0.0.1', '::ffff:127.0.0.1']
    expect(await namesSent('kafka.test', {}, ips)).toEqual(['kafka.test'])
    await expect(namesSent('other.test', {}, ips)).rejects.toMatchObject({ code: 'TLS_FAILED' })
  })
})
