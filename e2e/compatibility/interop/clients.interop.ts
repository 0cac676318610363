import { beforeAll, describe, expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { uniqueName } from '../../support/kafka/index.ts'
import { brokersUnderTest } from './broker.ts'
import { DrivenClient, numbered } from './driven-client.ts'
import { javaCommand } from './java-command.ts'
import { franzGoProgram, installKcat, nodeProgram, platformaticProgram, pythonProgram } from './toolchains.ts'
import { Witness } from './witness.ts'

const everything = {
  codecs: ['none', 'gzip', 'snappy', 'lz4', 'zstd'],
  protocols: ['classic', 'consumer'],
  headers: true,
  transactionalOffsets: true,
}

const CLIENTS = [
  { ...everything, name: 'Java', install: () => javaCommand('JavaClient') },
  {
    ...everything,
    name: 'kafkajs',
    install: () => nodeProgram('kafkajs-client.mjs'),
    codecs: ['none', 'gzip'],
    protocols: ['classic'],
  },
  {
    ...everything,
    name: 'kcat',
    install: () => installKcat().then(() => nodeProgram('kcat-client.mjs')),
    protocols: ['classic'],
    headers: false,
    transactionalOffsets: false,
  },
  { ...everything, name: 'confluent-kafka', install: () => pythonProgram('confluent_client.py') },
  {
    ...everything,
    name: 'kafka-python',
    install: () => pythonProgram('kafka_python_client.py'),
    protocols: ['classic'],
  },
  { ...everything, name: 'franz-go', install: franzGoProgram },
  { ...everything, name: '@platformatic/kafka', install: platformaticProgram },
]

const PARTITIONS = [0, 1, 2, 3]
const COUNT = 40

describe.each(CLIENTS)('$name', ({ install, codecs, protocols, headers, transactionalOffsets }) => {
  let command: [string, ...string[]]
  beforeAll(async () => {
    command = await install()
  })

  async function setUp() {
    const brokers = await brokersUnderTest()
    const witness = new Witness(brokers)
    const topic = await witness.topic(PARTITIONS.length)
    return { witness, topic, group: uniqueName('group'), start: () => new DrivenClient(command, brokers) }
  }

  /** The records are those numbered from `first`, each once and intact. */
  function expectRecords(records, first, count) {
    const seen = records.map(({ key, value, header }) => ({ key, value, header }))
    const sent = numbered(first, count).map((record) => (headers ? record : { ...record, header: undefined }))
    expect(seen.sort((a, b) => a.key.localeCompare(b.key, 'en', { numeric: true }))).toEqual(sent)
  }

  async function caughtUp(witness, group, topic) {
    const ends = await witness.ends(topic)
    await eventually(async () => expect(await witness.committed(group, topic)).toEqual(ends))
  }

  test(`produces and reads back, with ${codecs.join(', ')}`, async () => {
    const { witness, topic, group, start } = await setUp()
    const client = start()
    for (const [index, codec] of codecs.entries())
      await client.run('produce', topic, codec, index * COUNT, COUNT)
    client.join(topic, group)
    await caughtUp(witness, group, topic)
    await client.leave()

    expectRecords(client.records, 0, codecs.length * COUNT)
    for (const [partition, end] of (await witness.ends(topic)).entries()) {
      const records = client.records.filter((record) => record.partition === partition)
      const numbers = records.map(({ key }) => Number(key.slice('key-'.length)))
      expect(records.map(({ offset }) => offset)).toEqual([...Array(end).keys()])
      expect(numbers).toEqual(numbers.toSorted((a, b) => a - b))
    }
  })

  test.each(protocols)('rebalances, commits and resumes in a %s group', async (protocol) => {
    const { witness, topic, group, start } = await setUp()
    const [producer, first, second] = [start(), start(), start()]
    await producer.run('produce', topic, 'none', 0, COUNT)
    first.join(topic, group, protocol)
    await caughtUp(witness, group, topic)

    second.join(topic, group, protocol)
    await eventually(() => {
      expect([first.assigned.length, second.assigned.length]).toEqual([2, 2])
      expect([...first.assigned, ...second.assigned].sort()).toEqual(PARTITIONS)
    })
    await producer.run('produce', topic, 'none', COUNT, COUNT)
    await caughtUp(witness, group, topic)
    await eventually(() => {
      expect(new Set(second.records.map(({ partition }) => partition))).toEqual(new Set(second.assigned))
    })

    await first.leave()
    await eventually(() => expect(second.assigned.toSorted()).toEqual(PARTITIONS))
    await second.leave()
    expectRecords([...first.records, ...second.records], 0, 2 * COUNT)

    await producer.run('produce', topic, 'none', 2 * COUNT, COUNT)
    first.join(topic, group, protocol)
    await caughtUp(witness, group, topic)
    await first.leave()
    expectRecords(first.records, 2 * COUNT, COUNT)
  })

  if (transactionalOffsets) {
    test('aborts a transaction with offsets, then commits one', async () => {
      const { witness, topic, group, start } = await setUp()
      const target = await witness.topic(1)
      const client = start()
      await client.run('produce', topic, 'none', 0, COUNT)

      await client.run('copy', topic, target, group, COUNT, 'abort')
      await eventually(async () => expect(await witness.ends(target)).toEqual([COUNT + 1]))
      expect(await witness.committed(group, topic)).toEqual([-1, -1, -1, -1])

      await client.run('copy', topic, target, group, COUNT, 'commit')
      await caughtUp(witness, group, topic)
      await eventually(async () => expect(await witness.ends(target)).toEqual([2 * COUNT + 2]))

      client.join(target, uniqueName('reader'))
      await eventually(() => expect(client.records.at(-1)?.offset).toBe(2 * COUNT))
      expectRecords(client.records, 0, COUNT)
    })
  } else {
    test('commits a transaction', async () => {
      const { witness, group, start } = await setUp()
      const target = await witness.topic(1)
      const client = start()
      await client.run('transact', target, group, 0, COUNT)
      await eventually(async () => expect(await witness.ends(target)).toEqual([COUNT + 1]))
      client.join(target, group)
      await eventually(() => expectRecords(client.records, 0, COUNT))
    })
  }
})
