import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { promisify } from 'node:util'
import { memoryOffsetStore, zookeeperOffsetStore } from '@tidemark/client'
import { copyOffsets } from '@tidemark/client/stores/copy-offsets'
import { orders, storeContext } from '@tidemark/client/stores/testing/store-context'
import { testStoreContract, withStore } from '@tidemark/client/stores/testing/store-contract'
import zookeeper from 'node-zookeeper-client'
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import { describeJava, KAFKA_3_VERSION, runJava, uniqueName } from '../../support/kafka/index.ts'
import { freePort } from '../../support/kafka/ports.ts'
import { startZooKeeper } from '../../support/zookeeper-server.ts'

describeJava('zookeeperOffsetStore on a real ZooKeeper', () => {
  let server: Awaited<ReturnType<typeof startZooKeeper>>
  let admin: zookeeper.Client
  let chroot = ''
  const call = (method, ...args) => promisify(admin[method]).call(admin, ...args)
  const node = (rest) => `${chroot}/consumers/billing/${rest}`
  const put = (path, text) => call('mkdirp', path).then(() => call('setData', path, Buffer.from(text)))
  const store = (port = server.port, options = {}) =>
    zookeeperOffsetStore({ connect: `127.0.0.1:${port}${chroot}`, ...options })
  const list = (from = store()) => withStore(from, storeContext(), (open) => open.list())
  const ofTopic = (topicId, nextOffset) => ({ ...orders(0, nextOffset), topicId })

  beforeAll(async () => {
    server = await startZooKeeper()
    admin = zookeeper.createClient(`127.0.0.1:${server.port}`)
    admin.connect()
  })
  beforeEach(async () => {
    chroot = `/clusters/${uniqueName('kafka')}`
    await call('mkdirp', chroot)
  })
  afterAll(async () => {
    admin?.close()
    await server?.close()
  })

  /** A relay to the server. `onRequest` may return 'drop-reply' or 'hold' for what the client has just sent. */
  async function relay(onRequest) {
    const held = []
    const sockets = []
    const proxy = createServer((client) => {
      const upstream = connect(server.port, '127.0.0.1')
      let fate = null
      for (const socket of [client, upstream]) sockets.push(socket.on('error', () => {}))
      upstream.on('data', (chunk) => (fate ? client.destroy() : client.write(chunk)))
      client.on('data', (chunk) => {
        fate ??= onRequest(chunk)
        if (fate !== 'hold') return void upstream.write(chunk)
        held.push(() => upstream.write(chunk) && once(upstream, 'data'))
        client.destroy()
      })
    })
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => {
      for (const socket of sockets) socket.destroy()
      proxy.close()
    })
    return { port: proxy.address().port, held }
  }
  /** A node's whole value on the wire, which its length precedes. */
  const written = (text) => String.fromCharCode(text.length) + text
  const onceFor = (text, fate) => {
    let done = false
    return (chunk) => {
      if (done || !chunk.includes(text)) return null
      done = true
      return fate
    }
  }

  testStoreContract(store)

  test("writes a bare decimal at Kafka's path, as ZooKeeper's Java client reads it", async () => {
    await withStore(store(), storeContext(), (open) =>
      open.save([{ ...orders(3, 9007199254740993n), metadata: 'm' }]),
    )
    const args = ['-server', `127.0.0.1:${server.port}`, 'get', '-s', node('offsets/orders/3')]
    const { stdout } = await runJava('org.apache.zookeeper.ZooKeeperMain', args, { version: KAFKA_3_VERSION })
    expect(stdout.split('\n')).toEqual(
      expect.arrayContaining(['9007199254740993', 'dataLength = 16', 'ephemeralOwner = 0x0']),
    )
  })

  test('works with no chroot, and passes over a server that is down', async () => {
    const groupId = uniqueName('group')
    const ensemble = zookeeperOffsetStore({
      connect: `127.0.0.1:${await freePort()}, 127.0.0.1:${server.port}/`,
    })
    await withStore(ensemble, storeContext({ groupId }), (open) => open.save([orders(0, 4n)]))
    expect(String(await call('getData', `/consumers/${groupId}/offsets/orders/0`))).toBe('4')
  })

  test("migrates an old consumer's offsets out and back", async () => {
    await put(node('offsets/orders/0'), '17')
    const memory = memoryOffsetStore()
    await copyOffsets(store(), memory, { groupId: 'billing' })
    expect(await list(memory)).toEqual([orders(0, 17n)])
    await put(node('offsets/orders/0'), '40')
    expect(await copyOffsets(memory, store(), { groupId: 'billing' })).toEqual([
      { ...orders(0, 17n), previous: 40n },
    ])
  })

  test.each(['', '12\n', '-1', '1e3', '{"offset":1}', '9223372036854775808'])(
    'fails to load %j',
    async (text) => {
      await put(node('offsets/orders/0'), text)
      await expect(list()).rejects.toThrow(/offsets\/orders\/0 holds .* not an offset/)
    },
  )

  test('a node that may not be read is a failure, not a missing offset', async () => {
    await put(node('offsets/orders/0'), '5')
    await call('setACL', node('offsets/orders/0'), [
      new zookeeper.ACL(zookeeper.Permission.ADMIN, new zookeeper.Id('world', 'anyone')),
    ])
    await expect(list()).rejects.toMatchObject({
      message: expect.stringContaining('NO_AUTH'),
      retriable: false,
    })
  })

  test('refuses a missing chroot, and a group id with a slash', async () => {
    await expect(store().open(storeContext({ groupId: 'a/b' }))).rejects.toThrow(/not a legal node name/)
    chroot = '/kafak'
    await expect(list()).rejects.toThrow(/chroot \/kafak does not exist/)
  })

  test('neither writes nor migrates while an old consumer runs, but shows its offsets', async () => {
    const running = /Old consumers are still registered .*billing_host-1/
    await withStore(store(), storeContext(), async (open) => {
      await open.save([orders(0, 5n)])
      await call('mkdirp', node('ids'))
      await call('create', node('ids/billing_host-1'), zookeeper.CreateMode.EPHEMERAL)
      await expect(open.save([orders(0, 6n)])).rejects.toThrow(running)
    })
    await expect(list()).rejects.toThrow(running)
    await expect(copyOffsets(store(), memoryOffsetStore(), { groupId: 'billing' })).rejects.toThrow(running)
    expect(await withStore(store(), storeContext({ readOnly: true }), (open) => open.list())).toEqual([
      orders(0, 5n),
    ])
  })

  test('refuses once a save over what another writer did, and then replaces it', async () => {
    await withStore(store(), storeContext(), async (open) => {
      await open.save([orders(0, 5n), orders(1, 5n)])
      await put(node('offsets/orders/0'), '77')
      await call('remove', node('offsets/orders/1'))
      await expect(open.save([orders(0, 6n), orders(1, 6n)])).rejects.toMatchObject({
        message: expect.stringMatching(/orders-0 .* to 77/),
        retriable: true,
      })
      await open.save([orders(0, 6n), orders(1, 6n)])
      expect(await open.load([orders(0), orders(1)])).toEqual([orders(0, 6n), orders(1, 6n)])
    })
  })

  test("a former owner's late save cannot undo its successor's", async () => {
    await withStore(store(), storeContext(), async (former) => {
      await former.save([ofTopic('a', 5n)])
      await withStore(store(), storeContext(), (successor) => successor.save([ofTopic('b', 50n)]))
      await expect(former.save([ofTopic('a', 6n)])).rejects.toThrow(/has changed/)
    })
    expect(await list()).toEqual([ofTopic('b', 50n)])
  })

  test.each(['5', '9'])('an offset of %s from another writer has no topic id', async (text) => {
    await withStore(store(), storeContext(), (open) => open.save([ofTopic('a', 5n)]))
    await put(node('offsets/orders/0'), text)
    expect(await list()).toEqual([orders(0, BigInt(text))])
  })

  test('a save that fails between its two nodes leaves the old position whole', async () => {
    await withStore(store(), storeContext(), (open) => open.save([ofTopic('a', 5n)]))
    await call('setACL', node('offsets/orders/0'), [
      new zookeeper.ACL(zookeeper.Permission.READ, new zookeeper.Id('world', 'anyone')),
    ])
    const saving = withStore(store(), storeContext(), (open) => open.save([ofTopic('b', 5n)]))
    await expect(saving).rejects.toThrow(/NO_AUTH/)
    expect(await list()).toEqual([ofTopic('a', 5n)])
  })

  test('a side node that cannot be understood is a failure', async () => {
    await put(node('offsets/orders/0'), '5')
    await put(node('tidemark/orders/0'), '{"version":2}')
    await expect(list()).rejects.toThrow(/tidemark\/orders\/0 is damaged or needs a newer/)
  })

  test('a write whose reply is lost is found by reading again', async () => {
    await put(node('offsets/orders/0'), '1')
    const { port } = await relay(onceFor(written('424242'), 'drop-reply'))
    await withStore(store(port), storeContext(), (open) => open.save([orders(0, 424242n)]))
    expect(await list()).toEqual([orders(0, 424242n)])
    expect((await call('exists', node('offsets/orders/0'))).version).toBe(2)
  })

  test('a write delayed on a dead connection cannot undo a later rewind', async () => {
    await put(node('offsets/orders/0'), '1')
    const { port, held } = await relay(onceFor(written('424242'), 'hold'))
    await withStore(store(port), storeContext(), async (open) => {
      await open.save([orders(0, 424242n)])
      await open.save([orders(0, 3n)])
    })
    await held[0]()
    expect(await list()).toEqual([orders(0, 3n)])
  })

  test('a process exits by itself after a close, a refused connection and a silent server', async () => {
    const silent = createServer((socket) => socket.on('error', () => {}).resume())
    await once(silent.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void silent.close())
    const program = `
      import { zookeeperOffsetStore } from '@tidemark/client'
      import { storeContext } from '@tidemark/client/stores/testing/store-context'
      for (const [port, timeoutMs] of [[${server.port}, 20000], [${await freePort()}, 500], [${silent.address().port}, 500]]) {
        const opening = zookeeperOffsetStore({ connect: '127.0.0.1:' + port, timeoutMs }).open(storeContext())
        console.log(await opening.then((open) => open.close(), (error) => error.retriable + ' ' + error.message))
      }`
    const flags = ['--import', 'tsx', '--input-type=module', '-e', program]
    const { stdout } = await promisify(execFile)(process.execPath, flags, { timeout: 25_000 })
    expect(stdout).toMatch(
      /^undefined\ntrue Cannot read .* refused or closed .*\ntrue Cannot read .* did not answer\n$/,
    )
  })

  test('fails a load while the server is down, and carries on when it is back', async () => {
    await withStore(store(server.port, { timeoutMs: 3000 }), storeContext(), async (open) => {
      await open.save([orders(0, 5n)])
      await server.kill()
      await expect(open.load([orders(0)])).rejects.toMatchObject({
        code: 'OFFSET_STORE_FAILED',
        retriable: true,
      })
      await server.start()
      expect(await open.load([orders(0)])).toEqual([orders(0, 5n)])
      await open.save([orders(0, 6n)])
    })
    expect(await list()).toEqual([orders(0, 6n)])
  })
})
