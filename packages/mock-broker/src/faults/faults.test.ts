import { apis } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { produceRequest, startRig } from '../testing/wire-rig.ts'

test.each([
  ['before-apply', ['0:=second']],
  ['after-apply', ['0:=first', '1:=second']],
] as const)('an error or a disconnect %s', async (when, contents) => {
  const failing = await startRig()
  const fault = failing.cluster.fault({ api: 'Produce', times: 1 }, { error: 'REQUEST_TIMED_OUT', when })
  expect((await failing.produce(failing.batch(['first']))).error).toBe('REQUEST_TIMED_OUT')
  await failing.produce(failing.batch(['second']))
  expect([fault.hits, failing.contents()]).toEqual([1, contents])

  const dropping = await startRig()
  dropping.cluster.fault({ api: 'Produce', times: 1 }, { disconnect: when })
  await expect(dropping.produce(dropping.batch(['first']))).rejects.toMatchObject({ outcomeUnknown: true })
  await dropping.produce(dropping.batch(['second']))
  expect(dropping.contents()).toEqual(contents)
})

test('a fault catches only requests that fit every field, until it is removed', async () => {
  const rig = await startRig({ nodes: 2 })
  const misses = [{ node: 2 }, { clientId: 'other' }, { topic: 'u' }, { groupId: 'g' }].map((match) =>
    rig.cluster.fault({ api: 'Produce', ...match }, { error: 'CORRUPT_MESSAGE' }),
  )
  const hit = rig.cluster.fault(
    { api: ['Fetch', 'Produce'], node: 1, clientId: 'rig', topic: 't' },
    { error: 'NOT_ENOUGH_REPLICAS' },
  )
  for (let count = 0; count < 2; count++)
    expect((await rig.produce(rig.batch(['a']))).error).toBe('NOT_ENOUGH_REPLICAS')
  hit.remove()
  expect((await rig.produce(rig.batch(['a']))).error).toBe('NONE')
  expect([...misses, hit].map(({ hits }) => hits)).toEqual([0, 0, 0, 0, 2])
})

test('a delay runs on the cluster clock', async () => {
  const rig = await startRig()
  const { reached } = rig.cluster.fault({ api: 'Produce' }, { delayMs: 20_000 })
  const answer = rig.post(apis.Produce, produceRequest(rig.batch(['a'])), { version: 9 })
  await rig.run(reached)
  await rig.cluster.advanceTime(19_000)
  expect(rig.contents()).toEqual([])
  await rig.cluster.advanceTime(1000)
  await rig.runtime.clock.run(answer, 10)
  expect(rig.contents()).toEqual(['0:=a'])
})

test('a held request blocks its own connection only, and keeps its place', async () => {
  const rig = await startRig()
  const hold = rig.cluster.hold({ api: 'Produce', times: 1 })
  const answers = ['held', 'behind'].map((value) =>
    rig.post(apis.Produce, produceRequest(rig.batch([value])), { version: 9 }),
  )
  expect(await rig.run(hold.reached)).toMatchObject({
    api: 'Produce',
    version: 9,
    topics: ['t'],
    clientId: 'rig',
  })
  await rig.run(rig.connect().request(apis.Produce, produceRequest(rig.batch(['other'])), { version: 9 }))
  hold.release()
  await rig.run(Promise.all(answers))
  expect(rig.contents()).toEqual(['0:=other', '1:=held', '2:=behind'])
})

test.each([
  ['its connection', ['0:=late']],
  ['its node', []],
])('a held request that loses %s leaves %j', async (lost, contents) => {
  const rig = await startRig()
  const hold = rig.cluster.hold({ api: 'Produce' })
  rig.post(apis.Produce, produceRequest(rig.batch(['late'])), { version: 9 }).catch(() => undefined)
  await rig.run(hold.reached)
  if (lost === 'its node') await rig.cluster.node(1).stop()
  else rig.cluster.node(1).disconnect()
  await rig.cluster.node(1).start()
  hold.release()
  await rig.runtime.clock.advance(10)
  expect(rig.contents()).toEqual(contents)
})

test('a hold that is never reached ends with the cluster', async () => {
  const { cluster } = await startRig()
  const { reached } = cluster.hold({ api: 'EndTxn' })
  await cluster.close()
  await expect(reached).rejects.toMatchObject({ code: 'CLOSED' })
})

test.each([
  [{ api: 'Commit' }, { delayMs: 1 }, 'option "api" must be one or more of AddOffsetsToTxn'],
  [{ group: 'g' }, { delayMs: 1 }, 'option "group" is not known'],
  [{ times: 0 }, { delayMs: 1 }, 'option "times"'],
  [{ node: 2 }, { delayMs: 1 }, 'option "node" must be from 1 to 1'],
  [{}, {}, 'give one of'],
  [{}, { error: 'OOPS' }, 'option "error"'],
  [{}, { error: 'NOT_COORDINATOR', disconnect: 'after-apply' }, 'contradicts option "error"'],
])('refuses the fault %j, %j', async (match, action, message) => {
  const { cluster } = await startRig()
  expect(() => cluster.fault(match as never, action as never)).toThrow(message)
})

test('the journal keeps the latest requests with their errors', async () => {
  const rig = await startRig({ config: { 'tidemark.request.journal.size': 2 } })
  await rig.produce(rig.batch(['a']))
  await rig.produce(null)
  rig.cluster.fault({}, { error: 'KAFKA_STORAGE_ERROR' })
  await rig.fetch()
  expect(rig.cluster.requests()).toMatchObject([
    { sequence: 3, api: 'Produce', outcome: 'answered', errors: ['INVALID_RECORD'], intercepted: false },
    { sequence: 4, api: 'Fetch', outcome: 'answered', errors: ['KAFKA_STORAGE_ERROR'], intercepted: true },
  ])
})
