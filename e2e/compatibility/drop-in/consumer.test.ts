import kafkajs from 'kafkajs'
import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeBoth, gate, payloads, setUp } from './fixture.ts'

/** An `eachMessage` that collects values in `.text`, after `before` if that does not throw. */
function collector(before = () => {}) {
  const collect = async (payload) => {
    await before(payload)
    collect.text += payload.message.value
  }
  collect.text = ''
  collect.reaches = (text) => eventually(() => expect(collect.text).toBe(text))
  return collect
}

/** kafkajs can restart while a socket of its last run is still closing, and then crashes once more. */
const withoutRestartRace = (crashes) =>
  crashes.filter(({ error }) => error.code !== 'ERR_STREAM_WRITE_AFTER_END')

const offsetsIn = (commits) => commits.map(({ topics }) => String(topics[0].partitions[0].offset))

describeBoth('consuming', (library) => {
  test('a message has buffers, strings for numbers, and arrays for repeated headers', async () => {
    const { mock, consumer } = await setUp(library)
    const headers = [
      ['a', '1'],
      ['b', '2'],
      ['b', '3'],
    ].map(([key, value]) => ({ key, value }))
    const timestampMs = Date.now()
    await mock.append('t', [{ partition: 1, key: 'k', value: 'v', headers, timestampMs }])
    const seen = []
    await (await consumer()).run({ eachMessage: async (payload) => void seen.push(payload) })
    const bytes = (text) => Buffer.from(text)
    await eventually(() =>
      expect(seen).toMatchObject([
        {
          topic: 't',
          partition: 1,
          message: {
            key: bytes('k'),
            value: bytes('v'),
            offset: '0',
            timestamp: String(timestampMs),
            attributes: 0,
            headers: { a: bytes('1'), b: [bytes('2'), bytes('3')] },
          },
        },
      ]),
    )
  })

  test('a batch reports its offsets and lag, and events surround it', async () => {
    const { append, consumer } = await setUp(library)
    await append('abc')
    const member = await consumer()
    const { GROUP_JOIN, START_BATCH_PROCESS, END_BATCH_PROCESS, COMMIT_OFFSETS, HEARTBEAT, STOP } =
      member.events
    const [joins, starts, ends, commits, beats, stops] = [
      GROUP_JOIN,
      START_BATCH_PROCESS,
      END_BATCH_PROCESS,
      COMMIT_OFFSETS,
      HEARTBEAT,
      STOP,
    ].map((name) => payloads(member, name))
    const seen = []
    await member.run({
      async eachBatch({ batch }) {
        seen.push([
          batch.highWatermark,
          batch.firstOffset(),
          batch.lastOffset(),
          batch.offsetLag(),
          batch.offsetLagLow(),
          batch.isEmpty(),
        ])
      },
    })
    await eventually(() => expect(Math.min(commits.length, beats.length)).toBeGreaterThan(0))
    await member.stop()

    expect(seen).toEqual([['3', '0', '2', '0', '2', false]])
    const { memberId } = joins[0]
    expect(joins).toEqual([
      {
        groupId: 'g',
        memberId,
        leaderId: memberId,
        isLeader: true,
        groupProtocol: 'RoundRobinAssigner',
        memberAssignment: { t: [0, 1] },
        duration: expect.any(Number),
      },
    ])
    const batch = {
      topic: 't',
      partition: 0,
      batchSize: 3,
      firstOffset: '0',
      lastOffset: '2',
      highWatermark: '3',
      offsetLag: '0',
      offsetLagLow: '2',
    }
    expect([starts, ends]).toEqual([[batch], [{ ...batch, duration: expect.any(Number) }]])
    const who = { groupId: 'g', memberId, groupGenerationId: 1 }
    expect(commits).toEqual([
      {
        ...who,
        topics: [{ topic: 't', partitions: [{ partition: expect.toBeOneOf([0, '0']), offset: '3' }] }],
      },
    ])
    expect([beats[0], stops.length]).toEqual([who, 1])
  })

  test.each([
    { config: { autoCommitThreshold: 2 }, expected: ['2', '4', '5'] },
    { config: { autoCommitInterval: 0 }, expected: ['1', '2', '3', '4', '5'] },
    { config: { autoCommitInterval: 60_000 }, expected: ['5'] },
  ])('$config commits at $expected', async ({ config, expected }) => {
    const { append, consumer } = await setUp(library)
    await append('abcde')
    const member = await consumer()
    const commits = payloads(member, member.events.COMMIT_OFFSETS)
    await member.run({ ...config, eachMessage: collector() })
    await eventually(() => expect(offsetsIn(commits)).toEqual(expected))
  })

  test('what eachBatch leaves unresolved comes again', async () => {
    const { append, consumer, committed } = await setUp(library)
    await append('abcde')
    const firsts = []
    await (await consumer()).run({
      eachBatchAutoResolve: false,
      async eachBatch({ batch, resolveOffset }) {
        firsts.push(batch.firstOffset())
        for (const { offset } of batch.messages.slice(0, 2)) resolveOffset(offset)
      },
    })
    await eventually(() => expect(committed()).toBe(5n))
    expect(firsts).toEqual(['0', '2', '4'])
  })

  test('without autoCommit, only commitOffsetsIfNecessary with offsets commits', async () => {
    const { append, consumer, committed } = await setUp(library)
    await append('abc')
    const steps = []
    const member = await consumer()
    await member.run({
      autoCommit: false,
      async eachBatch({ resolveOffset, commitOffsetsIfNecessary, uncommittedOffsets }) {
        resolveOffset('1')
        await commitOffsetsIfNecessary()
        steps.push(committed())
        await commitOffsetsIfNecessary(uncommittedOffsets())
        steps.push(committed(), uncommittedOffsets())
      },
    })
    await eventually(() => expect(steps).toEqual([null, 2n, { topics: [] }]))
    await member.disconnect()
    expect(committed()).toBe(2n)
  })

  test('pause() in a handler holds the rest of the batch until it is resumed', async () => {
    const { append, consumer, committed } = await setUp(library)
    await append('abc')
    const member = await consumer()
    let resume = null
    const eachMessage = collector(({ pause }) => {
      resume ??= pause()
    })
    await member.run({ eachMessage })
    await eventually(() => expect(committed()).toBe(1n))
    await append('x', 1)
    await eachMessage.reaches('ax')
    expect(member.paused()).toEqual([{ topic: 't', partitions: [0] }])
    resume()
    await eachMessage.reaches('axbc')
    expect(member.paused()).toEqual([])
  })

  test('a paused topic stays paused through a rebalance, but for a resumed partition', async () => {
    const { append, consumer } = await setUp(library)
    const member = await consumer()
    const joins = payloads(member, member.events.GROUP_JOIN)
    const eachMessage = collector()
    const running = member.run({ eachMessage })
    member.pause([{ topic: 't' }])
    await running
    const visitor = await consumer()
    await visitor.run({ eachMessage })
    await visitor.disconnect()
    await eventually(() => expect(joins.slice(1).at(-1)?.memberAssignment).toEqual({ t: [0, 1] }))
    await append('a', 0)
    await append('x', 1)
    member.resume([{ topic: 't', partitions: [1] }])
    await eachMessage.reaches('x')
    member.resume([{ topic: 't' }])
    await eachMessage.reaches('xa')
  })

  test('a seek right after run comes before any message, and one in a handler ends the batch', async () => {
    const { append, consumer, committed } = await setUp(library)
    await append('abcdef')
    const member = await consumer()
    const eachMessage = collector(({ message }) => {
      if (message.offset === '2') member.seek({ topic: 't', partition: 0, offset: '5' })
    })
    member.run({ eachMessage })
    member.seek({ topic: 't', partition: 0, offset: '1' })
    await eachMessage.reaches('bcf')
    await eventually(() => expect(committed()).toBe(6n))
  })

  test('with autoCommit a seek commits, even on a paused partition', async () => {
    const { append, consumer, committed } = await setUp(library)
    await append('abc')
    const member = await consumer()
    await member.run({ eachMessage: collector() })
    await eventually(() => expect(committed()).toBe(3n))
    member.pause([{ topic: 't', partitions: [0] }])
    member.seek({ topic: 't', partition: 0, offset: '1' })
    await eventually(() => expect(committed()).toBe(1n))
  })

  test('partitionsConsumedConcurrently lets one partition pass another', async () => {
    const { append, consumer } = await setUp(library)
    await append('a', 0)
    await append('xy', 1)
    const slow = gate()
    const eachMessage = collector(({ partition }) => partition === 0 && slow.passed)
    await (await consumer()).run({ partitionsConsumedConcurrently: 2, eachMessage })
    await eachMessage.reaches('xy')
    slow.open()
    await eachMessage.reaches('xya')
  })

  test('each subscription has its own fromBeginning, and a pattern matches existing topics', async () => {
    const { append, consumer } = await setUp(library, { topics: { 'old-1': 1, live: 1, other: 1 } })
    for (const topic of ['old-1', 'live', 'other']) await append(topic === 'old-1' ? 'a' : '?', 0, topic)
    const member = await consumer({}, [{ topics: [/^old-/], fromBeginning: true }, { topics: ['live'] }])
    const eachMessage = collector()
    await member.run({ eachMessage })
    await eachMessage.reaches('a')
    await append('b', 0, 'live')
    await eachMessage.reaches('ab')
  })

  test('stop waits for the handler, commits it and leaves; run resumes there', async () => {
    const { mock, append, consumer, committed } = await setUp(library)
    await append('abc')
    const [entered, slow] = [gate(), gate()]
    const eachMessage = collector(() => {
      entered.open()
      return slow.passed
    })
    const member = await consumer()
    await member.run({ eachMessage })
    await entered.passed
    const stopped = member.stop()
    slow.open()
    await stopped
    expect([eachMessage.text, committed(), mock.requests({ api: 'LeaveGroup' }).length]).toEqual(['a', 1n, 1])
    await member.run({ eachMessage })
    await eachMessage.reaches('abc')
  })

  test('a failing handler is retried, then the consumer crashes and restarts at the same message', async () => {
    const { append, consumer, committed } = await setUp(library)
    await append('abc')
    const member = await consumer({ retry: { retries: 2 } })
    const crashes = payloads(member, member.events.CRASH)
    const failure = new Error('the database is down')
    let attempts = 0
    const eachMessage = collector(({ message }) => {
      if (message.offset === '1' && ++attempts <= 3) throw failure
    })
    await member.run({ eachMessage })
    await eachMessage.reaches('abc')
    await eventually(() => expect(committed()).toBe(3n))
    expect(withoutRestartRace(crashes)).toEqual([
      { groupId: 'g', restart: true, error: expect.any(library.KafkaJSNumberOfRetriesExceeded) },
    ])
    expect(crashes[0].error).toMatchObject({ message: failure.message, retryCount: 2, cause: failure })
  })

  test.each([
    {
      name: 'restartOnFailure says no',
      thrown: new Error('no'),
      restartOnFailure: async () => false,
      error: 'KafkaJSNumberOfRetriesExceeded',
    },
    { name: 'the error is a TypeError', thrown: new TypeError('no'), error: 'KafkaJSNonRetriableError' },
    {
      name: 'the error is not retriable',
      thrown: new library.KafkaJSNonRetriableError('no'),
      error: 'KafkaJSNonRetriableError',
    },
  ])('a crash is final when $name', async ({ thrown, restartOnFailure, error }) => {
    const { append, consumer, committed } = await setUp(library)
    await append('ab')
    const member = await consumer({ retry: { retries: 1, restartOnFailure } })
    const crashes = payloads(member, member.events.CRASH)
    await member.run({
      eachMessage: collector(({ message }) => message.offset === '1' && Promise.reject(thrown)),
    })
    await eventually(() =>
      expect(crashes).toMatchObject([{ restart: false, error: { name: error, message: 'no' } }]),
    )
    expect(committed()).toBe(1n)
    expect(() => member.pause([{ topic: 't' }])).toThrow('consumer#run must be called first')
  })

  test("a handler's own failed send restarts the consumer", async () => {
    const { append, consumer } = await setUp(library)
    await append('a')
    const member = await consumer()
    const crashes = payloads(member, member.events.CRASH)
    const down = new library.KafkaJSConnectionError('down')
    const failures = [new library.KafkaJSNumberOfRetriesExceeded(down, { retryCount: 5, retryTime: 1 })]
    const eachMessage = collector(() => failures.length > 0 && Promise.reject(failures.pop()))
    await member.run({ eachMessage })
    await eachMessage.reaches('a')
    expect(withoutRestartRace(crashes)).toMatchObject([{ restart: true }])
  })

  test('a member ignores a topic that a kafkajs leader assigns and it does not subscribe to', async () => {
    const { mock, open, append, consumer } = await setUp(library, { topics: { t: 2, u: 2 } })
    const old = new kafkajs.Kafka({ brokers: [...mock.brokers], logLevel: 0 })
    const leader = await open(old.consumer({ groupId: 'g', heartbeatInterval: 20, maxWaitTimeInMs: 20 }))
    await leader.subscribe({ topics: ['t', 'u'] })
    await leader.run({ eachMessage: collector() })
    const member = await consumer()
    const joins = payloads(member, member.events.GROUP_JOIN)
    const eachMessage = collector()
    await member.run({ eachMessage })
    expect(Object.keys(joins.at(-1).memberAssignment)).toEqual(['t'])
    for (const partition of [0, 1]) await append('?', partition, 'u')
    for (const partition of [0, 1]) await append('a', partition)
    await eachMessage.reaches('a')
  })

  test('a refused join is a CRASH event, and run still resolves', async () => {
    const { mock, consumer } = await setUp(library)
    mock.fault({ api: 'JoinGroup' }, { error: 'GROUP_AUTHORIZATION_FAILED' })
    const member = await consumer()
    const crashes = payloads(member, member.events.CRASH)
    await member.run({ eachMessage: collector() })
    expect(crashes).toMatchObject([
      { restart: false, error: { type: 'GROUP_AUTHORIZATION_FAILED', code: 30 } },
    ])
  })

  test("a custom assigner sees members' data and decides; describeGroup shows the result", async () => {
    const { MemberAssignment, MemberMetadata } = library.AssignerProtocol
    const { consumer } = await setUp(library)
    const wanting =
      (wish) =>
      ({ cluster }) => ({
        name: 'wishes',
        version: 7,
        protocol: ({ topics }) => ({
          name: 'wishes',
          metadata: MemberMetadata.encode({ version: 7, topics, userData: Buffer.from([wish]) }),
        }),
        assign: async ({ members, topics: [topic] }) =>
          members.map(({ memberId, memberMetadata }) => {
            const { partitionId } = cluster
              .findTopicPartitionMetadata(topic)
              .find((each) => each.partitionId === MemberMetadata.decode(memberMetadata).userData[0])
            return {
              memberId,
              memberAssignment: MemberAssignment.encode({
                version: 7,
                assignment: { [topic]: [partitionId] },
              }),
            }
          }),
      })
    const member = await consumer({ partitionAssigners: [wanting(1)] })
    await member.run({ eachMessage: collector() })
    const group = await member.describeGroup()
    expect(group).toMatchObject({
      groupId: 'g',
      state: 'Stable',
      protocol: 'wishes',
      protocolType: 'consumer',
      members: [{ clientId: 'kafkajs', clientHost: '/127.0.0.1' }],
    })
    expect(MemberAssignment.decode(group.members[0].memberAssignment).assignment).toEqual({ t: [1] })
  })

  test('a consumer with no topics still joins', async () => {
    const { consumer } = await setUp(library)
    const member = await consumer({}, [])
    const joins = payloads(member, member.events.GROUP_JOIN)
    await member.run({ eachMessage: collector() })
    expect(joins).toMatchObject([{ memberAssignment: {} }])
  })

  test('bad calls throw KafkaJSNonRetriableError', async () => {
    const { kafka, consumer } = await setUp(library)
    const member = await consumer()
    const place = { topic: 't', partition: 0 }
    const refused = (call) =>
      expect((async () => call())()).rejects.toBeInstanceOf(library.KafkaJSNonRetriableError)
    await refused(() => kafka.consumer({}))
    await refused(() => kafka.consumer({ groupId: 'g', sessionTimeout: 1000 }))
    await refused(() => member.on('consumer.nothing', () => {}))
    await refused(() => member.subscribe({}))
    await refused(() => member.subscribe({ topics: [1] }))
    await refused(() => member.seek({ ...place, offset: '0' }))
    await refused(() => member.commitOffsets([{ ...place, offset: '0' }]))
    await member.run({ eachMessage: collector() })
    await refused(() => member.subscribe({ topics: ['t'] }))
    await refused(() => member.seek({ ...place, offset: '-3' }))
    await refused(() => member.commitOffsets([{ ...place, offset: 'ten' }]))
    await refused(() => member.commitOffsets([{ ...place, offset: '1', metadata: 1 }]))
    await refused(() => member.pause([{ topic: 't', partitions: 0 }]))
  })
})

describeBoth('a consumer with a rackId', (library) => {
  test('reads from the replica in its rack', async () => {
    const { mock, append, consumer } = await setUp(library, {
      nodes: 2,
      racks: ['a', 'b'],
      topics: { t: { partitions: 1, replicationFactor: 2 } },
      config: { 'replica.selector.class': 'org.apache.kafka.common.replica.RackAwareReplicaSelector' },
    })
    await mock.moveLeader('t', 0, 1)
    await append('x')
    const values = []
    const member = await consumer({ rackId: 'b' })
    await member.run({ eachMessage: async ({ message }) => void values.push(String(message.value)) })
    await eventually(() => expect(values).toEqual(['x']))
    expect(mock.requests({ api: 'Fetch' }).at(-1).node).toBe(2)
  })
})
