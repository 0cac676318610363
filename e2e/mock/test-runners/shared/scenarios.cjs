// What every runner must be able to do with the built packages. A runner passes in the packages as it loads them.
const assert = require('node:assert/strict')
const { writeFileSync } = require('node:fs')
const { join } = require('node:path')
const { threadId } = require('node:worker_threads')

const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd']

/** Each scenario gets a fresh cluster with the topic `orders` in two partitions, and a control port. */
module.exports = function scenarios({ createClient, KafkaError, msgpackSerde }, mock) {
  const options = { topics: { orders: 2 }, control: true }
  const withClient = (scenario) => async () => {
    const cluster = await mock.startMockCluster(options)
    const client = createClient({ brokers: cluster.brokers })
    try {
      await scenario(cluster, client)
      cluster.assertNoFindings()
    } finally {
      await client.close()
      await cluster[Symbol.asyncDispose]()
    }
  }

  return {
    'every codec and the MessagePack serde load on first use': withClient(async (cluster, client) => {
      const value = 'tidemark '.repeat(500)
      for (const compression of CODECS)
        await client.producer({ compression }).send({ topic: 'orders', key: 'a', value })
      const consumer = await client.pullConsumer({ groupId: 'audit', topics: ['orders'] })
      const values = []
      while (values.length < CODECS.length)
        for (const record of await consumer.poll()) values.push(String(record.value))
      assert.deepEqual(
        values,
        CODECS.map(() => value),
      )
      const serde = msgpackSerde()
      await client.producer({ value: serde }).send({ topic: 'orders', key: 'a', value: { id: 17 } })
      assert.equal(cluster.records('orders').at(-1).value.toString('hex').endsWith('a2696411'), true)
    }),

    'bytes and errors belong to the realm of the test': withClient(async (cluster, client) => {
      const inputs = [new Uint8Array([104, 105]), Buffer.from('hi'), new TextEncoder().encode('hi')]
      const records = inputs.map((bytes) => ({ key: bytes, value: bytes, headers: { h: bytes } }))
      await cluster.append('orders', records)
      await client.producer().sendMany(records.map((record) => ({ topic: 'orders', ...record })))
      const consumer = await client.pullConsumer({ groupId: 'audit', topics: ['orders'] })
      const seen = [...cluster.records('orders')]
      while (seen.length < 12) seen.push(...(await consumer.poll()))
      for (const { key, value, headers } of seen) {
        for (const bytes of [key, value, headers[0].value])
          assert.ok(bytes instanceof Buffer && bytes.equals(inputs[1]))
      }
      const error = await client.admin.createTopics([{ topic: 'orders' }]).catch((thrown) => thrown)
      assert.ok(error instanceof Error && error instanceof KafkaError && error instanceof mock.KafkaError)
    }),

    'lingering, retries, delays and time-outs need no help from the test': withClient(
      async (cluster, client) => {
        cluster.fault({ api: 'Produce', times: 1 }, { delayMs: 5, disconnect: 'after-apply' })
        await client.producer({ lingerMs: 5 }).send({ topic: 'orders', partition: 0, value: 'once' })
        const attempts = []
        await client.pushConsumer({
          groupId: 'billing',
          topics: ['orders'],
          commitIntervalMs: 10,
          retry: { delaysMs: [5] },
          onRecord(_record, { attempt }) {
            if (attempts.push(attempt) === 1) throw new Error('The first attempt fails')
          },
        })
        await cluster
          .group('billing')
          .waitForCommit({ topic: 'orders', partition: 0, nextOffset: 1n }, { timeoutMs: 60_000 })
        assert.equal(attempts.length, 2)
        await assert.rejects(cluster.waitForRecords('orders', { count: 2, timeoutMs: 5 }), {
          code: 'TIMED_OUT',
        })
        assert.ok(cluster.now() > Date.UTC(2024, 0), 'the clock of the mock is the real one')
      },
    ),

    'commits, pauses and seeks do not depend on a global queue': withClient(async (cluster, client) => {
      const partition = { topic: 'orders', partition: 0 }
      await cluster.append('orders', [
        { partition: 0, value: 'a' },
        { partition: 0, value: 'b' },
      ])
      const pull = await client.pullConsumer({ groupId: 'audit', topics: ['orders'], autoCommit: false })
      await pull.commitSync([{ ...partition, nextOffset: 1n }])
      assert.equal(
        await new Promise((done) => pull.commitAsync([{ ...partition, nextOffset: 2n }], done)),
        null,
      )
      await pull.close()
      assert.ok(
        (await new Promise((done) => pull.commitAsync([{ ...partition, nextOffset: 2n }], done))) instanceof
          KafkaError,
      )
      await assert.rejects(pull.poll(), { code: 'CLOSED' })

      const producer = client.producer()
      const onRecord = ({ value }) => producer.send({ topic: 'orders', partition: 1, value })
      const push = await client.pushConsumer({ groupId: 'copy', partitions: [partition], onRecord })
      await cluster.waitForRecords('orders', { partition: 1, count: 2, timeoutMs: 60_000 })
      push.pause()
      await push.seek(partition, 1n)
      push.resume()
      await cluster.waitForRecords('orders', { partition: 1, count: 3, timeoutMs: 60_000 })
      cluster.clearFindings()
    }),

    'the remote client and snapshots work': withClient(async (cluster) => {
      const remote = await mock.connectMockCluster(cluster.controlUrl)
      await remote.append('orders', [{ value: new Uint8Array([255]) }])
      await assert.rejects(remote.waitForRecords('orders', { count: 2, timeoutMs: 5 }), mock.KafkaError)
      const [record] = await remote.records('orders')
      const copy = await mock.startMockCluster({ restore: new Uint8Array(await remote.snapshot()) })
      await Promise.all([remote.close(), copy.close()])
      assert.ok(record.value instanceof Buffer && record.value.equals(copy.records('orders')[0].value))
    }),

    'F22: two consumers share a group, one is expired, and the offsets are right': withClient(
      async (cluster, client) => {
        assert.deepEqual([cluster.records('orders').length, cluster.groups().length], [0, 0])
        const group = cluster.group('billing')
        const wait = { timeoutMs: 60_000 }
        const handled = []
        const settings = {
          groupId: 'billing',
          topics: ['orders'],
          heartbeatIntervalMs: 20,
          commitIntervalMs: 20,
        }
        const onRecord = ({ value }) => void handled.push(String(value))
        await client.pushConsumer({ ...settings, onRecord })
        await client.pushConsumer({ ...settings, onRecord })
        const round = async (nextOffset) => {
          await cluster.append(
            'orders',
            [0, 1].map((partition) => ({ partition, value: `${partition}@${nextOffset}` })),
          )
          await group.waitForCommit(
            [0, 1].map((partition) => ({ topic: 'orders', partition, nextOffset })),
            wait,
          )
        }
        await group.waitUntilStable({ members: 2, ...wait })
        await round(1n)

        const [{ memberId }] = group.members()
        group.expireMember(memberId)
        await group.waitUntilStable({ members: 2, ...wait })
        await round(2n)

        assert.ok(group.members().every((member) => member.memberId !== memberId))
        assert.deepEqual([group.committed('orders', 0), group.committed('orders', 1)], [2n, 2n])
        assert.deepEqual([...new Set(handled)].sort(), ['0@1', '0@2', '1@1', '1@2'])
        writeFileSync(join(process.env.WORKER_FOLDER, `${process.pid}-${threadId}`), '')
      },
    ),
  }
}
