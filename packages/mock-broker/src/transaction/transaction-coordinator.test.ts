import { apis, errorName, markerOutcome, readBatches, silentLogger, virtualRuntime } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { ClusterState } from '../cluster/cluster-state.ts'
import { TRANSACTIONS_TOPIC } from '../cluster/topic.ts'
import { DAY_MS, errorsOf, offsetsIn, startRig, type WireRig } from '../testing/wire-rig.ts'
import { TransactionCoordinator } from './transaction-coordinator.ts'

/** A transactional producer in either version of the protocol. */
async function producerOn(rig: WireRig, flow: 1 | 2, transactionalId = 'tx') {
  const find = () => rig.send(apis.FindCoordinator, { key: transactionalId, keyType: 1 }, { version: 3 })
  const node = (await find()).nodeId
  const init = (fields: object = {}) =>
    rig.send(apis.InitProducerId, { transactionalId, transactionTimeoutMs: 60_000, ...fields }, { node })
  const first = await init()
  const { producerId, producerEpoch } = first.errorCode === 0 ? first : await init()
  const me = { transactionalId, producerId, producerEpoch }
  let baseSequence = 0
  async function add(partitions = [0], version = 3) {
    const request = {
      v3AndBelowTransactionalId: transactionalId,
      v3AndBelowProducerId: me.producerId,
      v3AndBelowProducerEpoch: me.producerEpoch,
      v3AndBelowTopics: [{ name: 't', partitions }],
    }
    const { resultsByTopicV3AndBelow } = await rig.send(apis.AddPartitionsToTxn, request, { node, version })
    return resultsByTopicV3AndBelow[0]?.resultsByPartition
      .map((result) => errorName(result.partitionErrorCode))
      .join()
  }
  async function write(record: string, version = flow === 2 ? 12 : 10) {
    const batch = rig.batch([record], { ...me, baseSequence, transactional: true })
    const { error } = await rig.produce(batch, { transactionalId, version })
    if (error === 'NONE') baseSequence++
    return error
  }
  async function send(record: string) {
    if (flow === 1) await add()
    return write(record)
  }
  async function end(committed: boolean, as = { ...me }) {
    const result = await rig.send(apis.EndTxn, { ...as, committed }, { node, version: flow === 2 ? 5 : 4 })
    if (flow === 2 && result.errorCode === 0) {
      me.producerEpoch = result.producerEpoch
      baseSequence = 0
    }
    return errorName(result.errorCode)
  }
  return { me, firstInit: errorName(first.errorCode), init, add, write, send, end }
}

describe.each([1, 2] as const)('in version %i', (flow) => {
  const start = (config = {}) => startRig({ config: { 'transaction.version': flow, ...config } })

  test('an open transaction holds back later records, and an aborted one is listed', async () => {
    const rig = await start()
    const producer = await producerOn(rig, flow)
    await producer.send('a=aborted')
    await rig.cluster.append('t', [{ value: 'plain' }])
    const held = await rig.fetch({}, { isolationLevel: 1 })
    expect([held.lastStableOffset, held.highWatermark, offsetsIn(held.records)]).toEqual([0n, 2n, []])
    expect(await producer.end(false)).toBe('NONE')
    await producer.send('a=committed')
    expect(await producer.end(true)).toBe('NONE')

    const { records, abortedTransactions, lastStableOffset } = await rig.fetch({}, { isolationLevel: 1 })
    expect(
      readBatches(records as Buffer)
        .filter((batch) => batch.control)
        .map(markerOutcome),
    ).toEqual(['abort', 'commit'])
    expect(abortedTransactions).toEqual([{ producerId: producer.me.producerId, firstOffset: 0n }])
    expect(lastStableOffset).toBe(5n)
    expect((await rig.fetch({ fetchOffset: 3n }, { isolationLevel: 1 })).abortedTransactions).toEqual([])
    expect(rig.contents()).toEqual(['1:=plain', '3:a=committed'])
    expect(rig.contents('read_uncommitted')).toHaveLength(3)
  })

  test('a repeated EndTxn succeeds only with the same outcome, and writes no second marker', async () => {
    const rig = await start()
    const producer = await producerOn(rig, flow)
    expect(await producer.end(true)).toBe('INVALID_TXN_STATE')
    await producer.send('a')
    const before = { ...producer.me }
    await producer.end(true)
    expect([await producer.end(true, before), await producer.end(false, before)]).toEqual([
      'NONE',
      'INVALID_TXN_STATE',
    ])
    expect(producer.me.producerEpoch - before.producerEpoch).toBe(flow - 1)
    expect(rig.cluster.topic('t').partitions[0]?.endOffset).toBe(2n)
  })

  test('a second producer aborts the open transaction and fences the first', async () => {
    const rig = await start()
    const zombie = await producerOn(rig, flow)
    await zombie.send('a=zombie')
    const successor = await producerOn(rig, flow)
    expect([successor.firstInit, successor.me.producerId]).toEqual([
      'CONCURRENT_TRANSACTIONS',
      zombie.me.producerId,
    ])
    expect([
      await zombie.write('b'),
      await zombie.add(),
      await zombie.add([0], 1),
      await zombie.end(true),
    ]).toEqual(['INVALID_PRODUCER_EPOCH', 'PRODUCER_FENCED', 'INVALID_PRODUCER_EPOCH', 'PRODUCER_FENCED'])
    expect(errorsOf([await zombie.init(zombie.me)])).toEqual(['PRODUCER_FENCED'])
    await successor.send('a=successor')
    await successor.end(true)
    expect(rig.contents()).toEqual(['2:a=successor'])
  })

  test('a transaction that outlives its time-out is aborted, and an idle id is forgotten', async () => {
    const rig = await start()
    const producer = await producerOn(rig, flow)
    await producer.send('a')
    await rig.cluster.advanceTime(59_000)
    expect(rig.cluster.topic('t').partitions[0]?.lastStableOffset).toBe(0n)
    await rig.cluster.advanceTime(12_000)
    expect([rig.cluster.topic('t').partitions[0]?.lastStableOffset, rig.contents()]).toEqual([2n, []])
    expect(await producer.end(true)).toBe(flow === 1 ? 'PRODUCER_FENCED' : 'INVALID_TXN_STATE')
    await rig.cluster.advanceTime(8 * DAY_MS)
    expect(await producer.end(true)).toBe('INVALID_PRODUCER_ID_MAPPING')
  })

  test('while markers are on their way, the next transaction has to wait', async () => {
    const rig = await start({ 'tidemark.transaction.marker.delay.ms': 1000 })
    const producer = await producerOn(rig, flow)
    await producer.send('a')
    expect(await producer.end(true)).toBe('NONE')
    expect([rig.contents(), await producer.add()]).toEqual([[], 'CONCURRENT_TRANSACTIONS'])
    await rig.cluster.advanceTime(1000)
    expect([rig.contents(), await producer.add()]).toEqual([['0:=a'], 'NONE'])
  })

  test('only version 2 can abort a transaction that never began', async () => {
    const producer = await producerOn(await start(), flow)
    expect(await producer.end(false)).toBe(flow === 2 ? 'NONE' : 'INVALID_TXN_STATE')
  })
})

test('a strict cluster answers EndTxn before it writes the markers, and holds the next write for them', async () => {
  const rig = await startRig({ strict: true })
  await rig.send(apis.FindCoordinator, { key: 'tx', keyType: 1 }, { version: 3 })
  const producer = await producerOn(rig, 2)
  await producer.send('a=1')
  expect([await producer.end(true), rig.contents()]).toEqual(['NONE', []])
  expect([await producer.send('b=2'), rig.contents()]).toEqual(['NONE', ['0:a=1']])
})

test('a batch cannot overtake one that was refused before its partition was added', async () => {
  const rig = await startRig()
  const producer = await producerOn(rig, 1)
  expect(await producer.write('a=1')).toBe('INVALID_TXN_STATE')
  await producer.add()
  const next = rig.batch(['b=2'], { ...producer.me, baseSequence: 1, transactional: true })
  expect((await rig.produce(next, { transactionalId: 'tx' })).error).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER')
  expect(await producer.write('a=1')).toBe('NONE')
})

test('a coordinator with too few replicas takes no transaction', async () => {
  const rig = await startRig({ nodes: 3 })
  const { nodeId: node } = await rig.send(apis.FindCoordinator, { key: 'tx', keyType: 1 }, { version: 3 })
  for (const other of [1, 2, 3]) if (other !== node) await rig.run(rig.cluster.node(other).stop())
  const request = { transactionalId: 'tx', transactionTimeoutMs: 1000 }
  expect(errorsOf([await rig.send(apis.InitProducerId, request, { node })])).toEqual([
    'COORDINATOR_NOT_AVAILABLE',
  ])
})

test('before version 2, a write needs its partition to have been added', async () => {
  const producer = await producerOn(await startRig(), 1)
  expect(await producer.add([0, 9])).toBe('OPERATION_NOT_ATTEMPTED,UNKNOWN_TOPIC_OR_PARTITION')
  expect([await producer.write('a', 10), await producer.write('a', 11)]).toEqual([
    'INVALID_TXN_STATE',
    'TRANSACTION_ABORTABLE',
  ])
})

test('InitProducerId checks its arguments and its node, and a retry gets the same epoch', async () => {
  const rig = await startRig({ nodes: 2 })
  const { init, me } = await producerOn(rig, 1)
  const refused = [
    await init({ transactionTimeoutMs: 900_001 }),
    await init({ transactionalId: '' }),
    await init({ producerId: 1n }),
  ]
  expect(errorsOf(refused)).toEqual(['INVALID_TRANSACTION_TIMEOUT', 'INVALID_REQUEST', 'INVALID_REQUEST'])
  expect([(await init(me)).producerEpoch, (await init(me)).producerEpoch]).toEqual([1, 1])
  for (const { partition, leader } of rig.cluster.topic(TRANSACTIONS_TOPIC).partitions) {
    await rig.cluster.moveLeader(TRANSACTIONS_TOPIC, partition, leader === 1 ? 2 : 1)
  }
  expect(errorsOf([await init()])).toEqual(['NOT_COORDINATOR'])
  expect((await producerOn(rig, 1)).me).toMatchObject({ producerId: me.producerId, producerEpoch: 2 })
})

describe('without a server', () => {
  function start() {
    const cluster = new ClusterState({ runtime: virtualRuntime(), logger: silentLogger })
    cluster.internalTopic(TRANSACTIONS_TOPIC)
    const { partitions } = cluster.createTopic({ name: 't' })
    const coordinator = new TransactionCoordinator(cluster)
    const me = { transactionalId: 'tx', ...coordinator.initProducer(1, 'tx', 1000, null) }
    return { cluster, partitions, coordinator, me }
  }

  test('when the epochs run out, the producer gets a new id, and a retry gets it too', () => {
    const { coordinator, me } = start()
    for (; me.producerEpoch < 32_766; me.producerEpoch++) coordinator.end(1, me, 'abort', true)
    const rotated = { errorCode: 0, producerId: 1n, producerEpoch: 0 }
    expect([coordinator.end(1, me, 'abort', true), coordinator.end(1, me, 'abort', true)]).toEqual([
      rotated,
      rotated,
    ])
  })

  test('an open transaction can be ended by a coordinator restored from data', () => {
    const { cluster, partitions, coordinator, me } = start()
    coordinator.addPartitions(1, me, partitions)
    const restored = new TransactionCoordinator(cluster, structuredClone(coordinator.toData()))
    expect(restored.end(1, me, 'commit', false).errorCode).toBe(0)
    expect(partitions.flatMap(({ log }) => [...log.batches()].map(markerOutcome))).toEqual(['commit'])
    expect(restored.initProducer(1, null, 0, null).producerId).toBe(1n)
  })
})
