import { expect } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { uniqueName } from '../../support/kafka/index.ts'
import type { Outgoing } from './driver.ts'
import { brief, failureOf, letters, newTopic, received, type Scenario } from './scenario.ts'

// Recent enough for Kafka's retention, and in the past.
const T = Date.now() - 60_000

const SHAPES: Outgoing[] = [
  { key: 'plain', value: 'text', headers: { a: '1', b: '' }, timestampMs: T },
  { key: null, value: 'no key', headers: {}, timestampMs: T + 5 },
  { key: 'tombstone', value: null, headers: {}, timestampMs: T - 5 },
  { key: '', value: '', headers: {}, timestampMs: T },
  { key: 'ключ', value: '潮汐 🌊', headers: { größe: 'ü' }, timestampMs: T + 1 },
  { key: 'large', value: 'wave'.repeat(50_000), headers: {}, timestampMs: T + 2 },
]

export const LOG_SCENARIOS: Scenario[] = [
  {
    name: 'keys, values, headers and timestamps survive, plain and gzipped',
    async run(client, group) {
      const topic = await newTopic(client)
      const receipts = [await client.send(topic, SHAPES), await client.send(topic, SHAPES, 'gzip')]
      return { receipts, records: await received(await client.join({ group, topic }), 12) }
    },
    expected: {
      receipts: [{ 0: 0 }, { 0: 6 }],
      records: [...SHAPES, ...SHAPES].map((record, offset) => ({ ...record, partition: 0, offset })),
    },
  },
  {
    name: 'keys choose partitions, and each partition numbers its own records',
    async run(client, group) {
      const topic = await newTopic(client, 3)
      await client.send(
        topic,
        [...'abcdefghij'].map((key) => ({ key, value: key })),
      )
      const records = await received(await client.join({ group, topic }), 10)
      const partitions = [0, 1, 2].map((index) =>
        brief(records.filter(({ partition }) => partition === index)),
      )
      return { partitions, bounds: await client.bounds(topic) }
    },
    expected: {
      partitions: ['f@0 g@1', 'a@0 c@1 h@2', 'b@0 d@1 e@2 i@3 j@4'],
      bounds: [
        [0, 2],
        [0, 3],
        [0, 5],
      ],
    },
  },
  {
    name: 'a time finds the first offset at or after it',
    async run(client) {
      const topic = await newTopic(client)
      await client.send(
        topic,
        [0, 100, 50, 200].map((delta) => ({ value: 'x', timestampMs: T + delta })),
      )
      return Promise.all([-1, 0, 1, 100, 101, 201].map((delta) => client.offsetAt(topic, T + delta)))
    },
    expected: [0, 0, 1, 1, 3, 4],
  },
  {
    name: 'deleting records moves the start of the log',
    async run(client, group) {
      const topic = await newTopic(client)
      await client.send(topic, letters('abcde'))
      await client.deleteRecords(topic, 3)
      return {
        pastTheEnd: await failureOf(client, client.deleteRecords(topic, 6)),
        bounds: await client.bounds(topic),
        records: brief(await received(await client.join({ group, topic }), 2)),
      }
    },
    expected: { pastTheEnd: 'OFFSET_OUT_OF_RANGE', bounds: [[3, 5]], records: 'd@3 e@4' },
  },
  {
    name: 'a topic is configured, grown and deleted',
    async run(client) {
      const topic = await newTopic(client, 2, { 'retention.ms': '123456789' })
      const configs = [
        await client.topicConfig(topic, 'retention.ms'),
        await client.topicConfig(topic, 'cleanup.policy'),
      ]
      await client.growTopic(topic, 3)
      await eventually(async () => expect(await client.bounds(topic)).toHaveLength(3))
      const listed = (await client.topics()).includes(topic)
      await client.deleteTopic(topic)
      await eventually(async () => expect(await client.topics()).not.toContain(topic))
      return { configs, listed }
    },
    expected: { configs: ['123456789', 'delete'], listed: true },
  },
  {
    name: 'bad topic requests get their error codes',
    async run(client) {
      const topic = await newTopic(client, 2)
      const create = (config: Record<string, string>) => client.createTopic(uniqueName(), 1, config)
      return {
        again: await failureOf(client, client.createTopic(topic, 2)),
        unknownSetting: await failureOf(client, create({ 'no.such.setting': '1' })),
        badSetting: await failureOf(client, create({ 'cleanup.policy': 'shred' })),
        shrink: await failureOf(client, client.growTopic(topic, 1)),
        growMissing: await failureOf(client, client.growTopic(uniqueName(), 2)),
      }
    },
    expected: {
      again: 'TOPIC_ALREADY_EXISTS',
      unknownSetting: 'INVALID_CONFIG',
      badSetting: 'INVALID_CONFIG',
      shrink: 'INVALID_PARTITIONS',
      growMissing: 'UNKNOWN_TOPIC_OR_PARTITION',
    },
  },
  {
    name: 'refused records get their error codes and take no offset',
    async run(client) {
      const topic = await newTopic(client, 1, { 'cleanup.policy': 'compact', 'max.message.bytes': '1000' })
      return {
        tooLarge: await failureOf(client, client.send(topic, [{ key: 'k', value: 'x'.repeat(2000) }])),
        noKey: await failureOf(client, client.send(topic, [{ value: 'x' }])),
        next: await client.send(topic, [{ key: 'k', value: 'x' }]),
      }
    },
    expected: { tooLarge: 'MESSAGE_TOO_LARGE', noKey: 'INVALID_RECORD', next: { 0: 0 } },
  },
]
