import { coordinatorPartitionFor, decodeCoordinatorRecord, groupIdOf, OFFSETS_TOPIC } from '@tidemark/shared'
import kafkajs from 'kafkajs'
import { expect, onTestFinished, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, describeJava, runJava, uniqueName } from '../../support/kafka/index.ts'
import { Witness } from '../interop/witness.ts'
import { kafkajsDriver } from './kafkajs-driver.ts'
import { letters, newTopic } from './scenario.ts'

/** A live group that has committed 2 of 5 records on partition 0, and 3 of 3 on partition 1. */
async function laggingGroup(brokers) {
  const client = await kafkajsDriver(kafkajs, brokers)
  onTestFinished(() => client.close())
  const [topic, group] = [await newTopic(client, 2), uniqueName('group')]
  await client.send(topic, [...letters('abcde', 0), ...letters('abc', 1)])
  const member = await client.join({ group, topic, autoCommit: false })
  await member.commit(0, 2, 'note')
  await member.commit(1, 3)
  const { topics } = await new Witness(brokers).admin.fetchTopicMetadata({ topics: [OFFSETS_TOPIC] })
  return {
    client,
    topic,
    group,
    member,
    partition: coordinatorPartitionFor(group, topics[0].partitions.length),
  }
}

describeJava("Kafka's own tools", () => {
  describeEachBroker('show a group', (target) => {
    test('ConsumerGroupCommand --describe prints offsets, lag and the owner', async () => {
      const { topic, group } = await laggingGroup(target.brokers)
      const words = ['--bootstrap-server', target.brokers[0], '--describe', '--group', group]
      const { stdout } = await runJava('consumer.group.ConsumerGroupCommand', words)
      const owner = [expect.stringMatching(/^kafkajs-/), '/127.0.0.1', 'kafkajs']
      expect(
        stdout
          .trim()
          .split('\n')
          .map((row) => row.trim().split(/ +/))
          .slice(1)
          .sort(),
      ).toEqual([
        [group, topic, '0', '2', '5', '3', ...owner],
        [group, topic, '1', '3', '3', '0', ...owner],
      ])
    })

    test('ConsoleConsumer with OffsetsMessageFormatter prints the commits', async () => {
      const { topic, group, partition } = await laggingGroup(target.brokers)
      const end = (await new Witness(target.brokers).ends(OFFSETS_TOPIC))[partition]
      // The limit counts records, and transaction markers from other tests make those fewer than offsets.
      const { stdout } = await runJava('consumer.ConsoleConsumer', [
        ...['--bootstrap-server', target.brokers[0], '--topic', OFFSETS_TOPIC],
        ...['--partition', String(partition), '--offset', 'earliest'],
        ...['--max-messages', String(end), '--timeout-ms', '10000'],
        ...['--formatter', 'org.apache.kafka.tools.consumer.OffsetsMessageFormatter'],
      ])
      const printed = stdout.match(/\{"key".*?\}(?=\s*(\{"key"|$))/gs).map((text) => JSON.parse(text))
      expect(printed.filter(({ key }) => key.data.group === group)).toMatchObject([
        { key: { data: { topic, partition: 0 } }, value: { data: { offset: 2, metadata: 'note' } } },
        { key: { data: { topic, partition: 1 } }, value: { data: { offset: 3, metadata: '' } } },
      ])
    })
  })
})

describeEachBroker('our decoder', (target) => {
  test('reads commits, group metadata and tombstones from __consumer_offsets', async () => {
    const { client, topic, group, member, partition } = await laggingGroup(target.brokers)
    await member.leave()
    await client.deleteGroup(group)

    const reader = new Witness(target.brokers).kafka.consumer({ groupId: uniqueName(), maxWaitTimeInMs: 50 })
    onTestFinished(() => reader.disconnect())
    const records = []
    await reader.subscribe({ topic: OFFSETS_TOPIC, fromBeginning: true })
    await reader.run({
      autoCommit: false,
      async eachMessage(each) {
        const record = decodeCoordinatorRecord(each.message)
        if (record && groupIdOf(record) === group) records.push({ ...record, partition: each.partition })
      },
    })

    const commit = (index, value) => ({
      type: 'OffsetCommit',
      key: { group, topic, partition: index },
      value,
    })
    const metadata = (value) => ({ type: 'GroupMetadata', key: { group }, value })
    await eventually(() => expect(records.at(-1)).toMatchObject(metadata(null)))
    expect(new Set(records.map((record) => record.partition))).toEqual(new Set([partition]))
    const stable = { generation: 1, protocolType: 'consumer', protocol: 'RoundRobinAssigner' }
    expect(records.slice(records.findIndex(({ value }) => value?.generation === 1))).toMatchObject([
      metadata({ ...stable, members: [{ clientId: 'kafkajs', sessionTimeout: 30_000 }] }),
      commit(0, { offset: 2n, metadata: 'note' }),
      commit(1, { offset: 3n, metadata: '' }),
      metadata({ generation: 2, members: [] }),
      commit(expect.any(Number), null),
      commit(expect.any(Number), null),
      metadata(null),
    ])
  })
})
