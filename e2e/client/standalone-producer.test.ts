import { createProducer, tokenEndpointSasl } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { expect, test } from 'vitest'
import { httpServer } from '../support/http-server.ts'

test('closing stores what was not awaited, and refuses later sends', async () => {
  await using cluster = await startMockCluster({ topics: { orders: 1 } })
  const producer = createProducer({ brokers: cluster.brokers }, { compression: 'lz4', lingerMs: 10_000 })
  const receipt = producer.send({ topic: 'orders', value: 'paid' })
  await producer.close()

  expect(await receipt).toMatchObject({ topic: 'orders', offset: 0n })
  await expect(producer.send({ topic: 'orders', value: 'late' })).rejects.toMatchObject({ code: 'CLOSED' })
})

test('it logs in through a token endpoint', async () => {
  const { url } = await httpServer((_request, response) => response.end('{ "access_token": "granted" }'))
  await using cluster = await startMockCluster({ topics: { orders: 1 }, sasl: { tokens: ['granted'] } })
  const sasl = tokenEndpointSasl({ tokenEndpoint: url, clientId: 'app', clientSecret: 'secret' })
  await using producer = createProducer({ brokers: cluster.brokers, sasl })

  expect(await producer.send({ topic: 'orders', value: 'paid' })).toMatchObject({ offset: 0n })
})

test('a wrong option is refused at once, with the fix', () => {
  const endpoint = { tokenEndpoint: 'http://127.0.0.1:1', clientId: 'app', clientSecret: 'secret' }
  const sasl = { mechanism: 'OAUTHBEARER', ...endpoint }
  expect(() => createProducer({ brokers: '127.0.0.1:1', sasl })).toThrow(
    /^createProducer: .*tokenEndpointSasl\(/,
  )
  expect(() => createProducer({ brokers: '127.0.0.1:1', acks: 1 })).toThrow(/^createProducer: option "acks"/)
  expect(() => tokenEndpointSasl({ clientId: 'app', clientSecret: 'secret' })).toThrow(/"tokenEndpoint"/)
})
