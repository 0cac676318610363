import { createClient, schemaRegistry } from '@tidemark/client'
import { expect, onTestFinished, test } from 'vitest'
import { withMock } from '../../../packages/cli/src/testing/commands.ts'
import { FakeRegistry } from '../../client/serde/testing/fake-registry.ts'

async function threeFormats() {
  const [mock, fake] = [await withMock({ topics: { orders: 1, copy: 1 } }), await FakeRegistry.start()]
  onTestFinished(() => fake.close())
  await using registry = schemaRegistry({ url: fake.url })
  await using client = createClient({ brokers: mock.cluster.brokers })
  const fields = [
    { name: 'id', type: 'long' },
    { name: 'seal', type: 'bytes' },
  ]
  const key = registry.avro({ schema: 'string' })
  for (const [id, serde, value] of [
    [
      'a',
      registry.avro({ schema: { type: 'record', name: 'O', fields } }),
      { id: 2n ** 60n, seal: Buffer.of(255) },
    ],
    ['p', registry.protobuf({ schema: 'syntax = "proto3"; message O { string id = 1; }' }), { id: 'x' }],
    ['j', registry.jsonSchema({ schema: { type: 'object' } }), { id: 3 }],
  ])
    await client.producer({ key, value: serde }).send({ topic: 'orders', key: id, value })
  return { ...mock, fake, consume: `consume -t orders --registry ${fake.url}` }
}

test('consume decodes each format, and shows a record that has none as it is', async () => {
  const { cli, cluster, consume } = await threeFormats()
  await cluster.append('orders', [{ value: 'plain' }, { value: null }])
  expect(await cli(consume)).toEqual({
    status: 0,
    stdout: '{"id":"1152921504606846976","seal":"/w=="}\n{"id":"x"}\n{"id":3}\nplain\n(null)\n',
    stderr: expect.stringMatching(/^warning: The value of orders-0@3 is shown undecoded.*\n$/),
  })
  expect((await cli(`${consume} --decode-keys --key p --format full`)).stdout).toMatch(
    /^\S+\torders-0@1\tp\t\{"id":"x"\}\t\n$/,
  )
})

test('its JSON has the decoded value beside the exact bytes, which produce copies', async () => {
  const { cli, consume } = await threeFormats()
  const { stdout: stdin } = await cli(`${consume} --json`)
  expect(JSON.parse(stdin.split('\n')[2])).toMatchObject({ decodedValue: { id: 3 } })
  await cli('produce -t copy --format json', { stdin })
  expect((await cli('consume -t copy')).stdout).toBe((await cli('consume -t orders')).stdout)
})

test('it logs in, and fails without committing if the registry refuses', async () => {
  const { cli, cluster, fake, consume } = await threeFormats()
  fake.intercept = ({ headers }) =>
    headers.authorization === `Basic ${btoa('ann:pw')}` ? undefined : [401, {}]
  expect(await cli(`${consume} -g audit`)).toMatchObject({ status: 1, stdout: '' })
  expect(cluster.group('audit').committed('orders', 0) ?? 0n).toBe(0n)
  const env = { TIDEMARK_REGISTRY_USERNAME: 'ann', TIDEMARK_REGISTRY_PASSWORD: 'pw' }
  expect((await cli(consume, { env })).stdout).toContain('{"id":3}')
})
