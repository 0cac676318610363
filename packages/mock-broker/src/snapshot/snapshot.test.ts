import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { createClient } from '@tidemark/client'
import { apis, crc32c, seededRandom, silentLogger, virtualRuntime } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { FUZZ_FACTOR, mutate } from '../../../shared/src/testing/fuzzing.ts'
import { temporaryFolder } from '../../../shared/src/testing/temporary-folder.ts'
import { startMockCluster } from '../index.ts'
import { DAY_MS, startRig } from '../testing/wire-rig.ts'
import { decodeSnapshot, encodeSnapshot } from './snapshot-format.ts'
import { busyCluster, visibleState } from './testing/busy-cluster.ts'

const FIXTURE = new URL('./fixtures/version-1.snapshot', import.meta.url)
const fixture = readFileSync(FIXTURE)
const restore = (source, options = {}) => startRig({ topics: {}, restore: source, ...options })
const values = (cluster, topic, isolation) =>
  cluster.records(topic, { isolation }).map(({ offset, value }) => `${offset}:${value}`)

describe('a restored cluster', () => {
  test('shows what the original showed', async () => {
    const runtime = virtualRuntime()
    const { snapshot, seen } = await runtime.clock.run(busyCluster(runtime))
    const { cluster } = await restore(snapshot)
    snapshot.fill(0)
    expect(visibleState(cluster)).toEqual(seen)
  })

  test('keeps the records of a version 1 file however old they are', async () => {
    const { cluster } = await restore(FIXTURE)
    await cluster.advanceTime(30 * 86_400_000)
    expect(values(cluster, 'orders')).toEqual(['1:b', '2:c'])
  })

  test('comes from the checked-in version 1 file', async () => {
    const { cluster } = await restore(FIXTURE)
    expect([cluster.clusterId, cluster.brokers.length]).toEqual(['fixture', 3])
    expect(values(cluster, 'orders')).toEqual(['1:b', '2:c'])
    expect(cluster.topic('orders').partitions[0]).toMatchObject({
      leader: 3,
      leaderEpoch: 1,
      startOffset: 1n,
    })
    expect(cluster.topic('prices').config).toEqual({ 'cleanup.policy': 'compact' })
    expect(values(cluster, 'prices')).toEqual(['1:2'])
    expect(values(cluster, 'ledger')).toEqual(['0:committed'])
    expect(values(cluster, 'ledger', 'read_uncommitted')).toEqual(['0:committed', '2:aborted', '4:open'])
    expect(cluster.group('billing').describe()).toMatchObject({
      state: 'Stable',
      members: [{ topics: ['orders'] }],
      offsets: [{ nextOffset: 2n, metadata: 'note' }],
    })
    expect(cluster.group('audit').describe().pendingOffsets).toMatchObject([{ nextOffset: 3n }])
  })

  test('times out the members and transactions whose clients do not come back', async () => {
    const { cluster } = await restore(fixture)
    await cluster.advanceTime(3600_000)
    expect(cluster.group('billing').describe()).toMatchObject({
      state: 'Empty',
      offsets: [{ nextOffset: 2n }],
    })
    expect(cluster.topic('ledger').partitions[0]).toMatchObject({ lastStableOffset: 6n, endOffset: 6n })
    expect(cluster.group('audit').committed('orders', 0)).toBeNull()
  })

  test('lets a client resume its group and fence its old transaction', async () => {
    const rig = await restore(fixture)
    rig.cluster.group('billing').expireMember(rig.cluster.group('billing').members()[0].memberId)
    const client = createClient({ brokers: rig.cluster.brokers, runtime: rig.runtime, logger: silentLogger })
    const consumer = await rig.run(client.pullConsumer({ groupId: 'billing', topics: ['orders'] }))
    expect((await rig.run(consumer.poll())).map(({ value }) => String(value))).toEqual(['c'])
    const producer = client.transactionalProducer({ transactionalId: 'books' })
    await rig.run(producer.transaction((tx) => tx.send({ topic: 'ledger', value: 'next' })))
    expect(values(rig.cluster, 'ledger')).toEqual(['0:committed', '6:next'])
    await rig.run(client.close())
  })

  test("knows a producer's retry, and gives no producer id out twice", async () => {
    const first = await startRig()
    const init = (rig) => rig.send(apis.InitProducerId, { transactionalId: null })
    const { producerId } = await init(first)
    const batch = first.batch(['a'], { producerId, producerEpoch: 0, baseSequence: 0 })
    await first.produce(batch)
    const second = await restore(await first.cluster.snapshot())
    expect(await second.produce(batch)).toMatchObject({ error: 'NONE', baseOffset: 0n })
    expect(second.contents()).toEqual(['0:=a'])
    expect((await init(second)).producerId).toBe(producerId + 1n)
  })

  test('keeps the jumps of its clock, counts the time between, and never goes back', async () => {
    const first = await startRig()
    await first.cluster.advanceTime(DAY_MS)
    await first.run(new Promise((resolve) => first.runtime.clock.setTimer(5000, resolve)))
    const snapshot = await first.cluster.snapshot()
    expect((await restore(snapshot)).cluster.now()).toBe(first.cluster.now())
    await first.run(new Promise((resolve) => first.runtime.clock.setTimer(5000, resolve)))
    expect((await restore(snapshot, { runtime: first.runtime })).cluster.now()).toBe(first.cluster.now())
  })

  test('runs every node, and leads the partitions that were offline', async () => {
    const first = await startRig()
    await first.run(first.cluster.node(1).stop())
    await first.cluster.close()
    const second = await restore(await first.cluster.snapshot())
    expect(second.cluster.topic('t').partitions[0]).toMatchObject({ leader: 1, leaderEpoch: 2 })
  })

  test('takes given options over saved ones, and adds the topics that it lacks', async () => {
    const first = await startRig({ config: { 'num.partitions': 4, 'auto.create.topics.enable': false } })
    const options = { nodes: 2, topics: { t: 9, extra: {} }, config: { 'auto.create.topics.enable': true } }
    const { cluster } = await restore(await first.cluster.snapshot(), options)
    await cluster.append('made', [])
    expect(cluster.topics().map((name) => cluster.topic(name).partitions.length)).toEqual([1, 4, 4])
    await expect(restore(fixture, { nodes: 2 })).rejects.toThrow(
      'it has 3 nodes, and option "nodes" asks for 2',
    )
    await expect(restore(fixture, { config: { 'tidemark.max.log.bytes': 10 } })).rejects.toThrow(
      '"tidemark.max.log.bytes" is 10',
    )
  })
})

describe('saving', () => {
  test('replaces the file whole, makes its folder and leaves nothing else', async () => {
    const { cluster } = await startRig()
    const folder = join(temporaryFolder(), 'new')
    const file = join(folder, 'état 1.snapshot')
    await cluster.saveSnapshot(file)
    const before = lstatSync(file).ino
    await cluster.append('t', [{ value: 'a' }])
    await cluster.saveSnapshot(file)
    expect(lstatSync(file).ino).not.toBe(before)
    await Promise.all([cluster.saveSnapshot(file), cluster.saveSnapshot(file)])
    expect(readdirSync(folder)).toEqual(['état 1.snapshot'])
    expect((await restore(file)).contents()).toEqual(['0:=a'])
  })

  test('follows a link, and names a path that cannot be written', async () => {
    const { cluster } = await startRig()
    const folder = temporaryFolder()
    await cluster.saveSnapshot(join(folder, 'real'))
    symlinkSync('real', join(folder, 'link'))
    await cluster.saveSnapshot(join(folder, 'link'))
    expect(lstatSync(join(folder, 'link')).isSymbolicLink()).toBe(true)
    mkdirSync(join(folder, 'taken'))
    await expect(cluster.saveSnapshot(join(folder, 'taken'))).rejects.toThrow('taken": it is a folder')
    await expect(cluster.saveSnapshot()).rejects.toThrow('the path must be a file name')
    expect(readdirSync(folder)).toEqual(['link', 'real', 'taken'])
  })
})

describe('a bad snapshot', () => {
  const newer = Buffer.from(fixture).fill(3, 11, 12)

  test.each([
    ['there is no such file', new URL('missing', FIXTURE)],
    ['it is a folder', tmpdir()],
    ['it is empty', Buffer.alloc(0)],
    ['it is not a snapshot', Buffer.from('{"topics":{}}')],
    ['compressed with gzip', gzipSync(fixture)],
    ['it has version 3, and this release reads up to version 2', newer],
    ['it ends after 10 bytes', fixture.subarray(0, 10)],
    ['cut short, or copied as text', fixture.subarray(0, -1)],
    ['checksum does not match', Buffer.from(fixture).fill(1, 100, 104)],
  ])('is refused with "%s"', async (reason, source) => {
    await expect(restore(source)).rejects.toMatchObject({
      code: 'SNAPSHOT_FAILED',
      message: expect.stringContaining(reason),
    })
  })

  test.each([
    ['topics.0.partitions.0.endOffset is not valid', { endOffset: 3 }],
    ['offsets of orders-0 are out of order', { endOffset: 2n }],
    ['leader of orders-0 is not one of its replicas', { leader: 9 }],
    ['node 9 does not exist', { replicas: [1, 2, 9] }],
  ])('with a good checksum is refused with "%s"', async (reason, change) => {
    const { state, batches } = await decodeSnapshot('', fixture)
    Object.assign(state.topics[0].partitions[0], change)
    await expect(restore(await encodeSnapshot(state, [batches]))).rejects.toThrow(reason)
  })

  async function outcomeOf(bytes) {
    const logged = []
    const logger = { ...silentLogger, error: (_fields, message) => logged.push(message) }
    const cluster = await startMockCluster({ restore: bytes, runtime: virtualRuntime(), logger }).catch(
      (error) => error,
    )
    if (cluster instanceof Error) return cluster.code === 'SNAPSHOT_FAILED' ? 'refused' : cluster
    visibleState(cluster)
    await cluster.advanceTime(8 * DAY_MS)
    await cluster.close()
    return logged[0] ?? 'restored'
  }

  test('is refused after any mutation', async () => {
    for (let seed = 0; seed < 500 * FUZZ_FACTOR; seed++) {
      const bytes = mutate(fixture, seededRandom(seed))
      expect(await outcomeOf(bytes), `seed ${seed}`).toBe(bytes.equals(fixture) ? 'restored' : 'refused')
    }
  })

  test('is refused or usable after a mutation under a matching checksum', async () => {
    const outcomes = new Set()
    for (let seed = 0; seed < 500 * FUZZ_FACTOR; seed++) {
      const bytes = Buffer.concat([fixture.subarray(0, 24), mutate(fixture.subarray(24), seededRandom(seed))])
      bytes.writeUInt32BE(crc32c(bytes.subarray(16)), 12)
      const outcome = await outcomeOf(bytes)
      expect(['refused', 'restored'], `seed ${seed}`).toContain(outcome)
      outcomes.add(outcome)
    }
    expect(outcomes.size).toBe(2)
  })
})
