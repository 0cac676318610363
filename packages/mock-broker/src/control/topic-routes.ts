import { type ConsumerRecord, invalidArgument, KafkaError } from '@tidemark/shared'
import type { MockTopicConfig, MockTopicOptions } from '../cluster-options.ts'
import type { ReadOptions, WaitForRecordsOptions } from '../inspect/records.ts'
import type { AppendOptions, SeedRecord } from '../inspect/seed.ts'
import type { MockCluster } from '../mock-cluster.ts'
import { type Routes, required } from './control-call.ts'
import { bytesFrom, isObject, offsetFrom } from './control-json.ts'

/** Even if JSON spends six characters on every byte, the reply fits in a string. */
const MAX_RECORD_REPLY_BYTES = 64 * 1024 * 1024
/** About what a record's other fields take, besides its topic. */
const RECORD_FIELD_BYTES = 100

export function topicRoutes(cluster: MockCluster): Routes {
  return {
    'GET /topics': () => cluster.topics(),
    'POST /topics': (call) => {
      const { name, ...options } = call.json<MockTopicOptions & { name: string }>(
        'name',
        'partitions',
        'replicationFactor',
        'config',
      )
      return cluster.createTopic(required('name', 'string', name), options)
    },
    'GET /topics/:topic': (call) => cluster.topic(call.text('topic')),
    'DELETE /topics/:topic': (call) => cluster.deleteTopic(call.text('topic')),
    'POST /topics/:topic/add-partitions': (call) =>
      cluster.addPartitions(call.text('topic'), call.json<{ count?: number }>('count').count),
    'POST /topics/:topic/configure': (call) => {
      const { config } = call.json<{ config: MockTopicConfig }>('config')
      if (!isObject(config)) throw invalidArgument('The body needs the field "config", an object')
      return cluster.configureTopic(call.text('topic'), config)
    },
    'POST /topics/:topic/compact': (call) => ({ removed: cluster.compact(call.text('topic')) }),

    'POST /topics/:topic/records': (call) => {
      const { records, ...options } = call.json<AppendOptions & { records: unknown }>(
        'records',
        'compression',
        'recordsPerBatch',
      )
      if (!Array.isArray(records)) throw invalidArgument('The body needs the field "records", an array')
      return cluster.append(call.text('topic'), records.map(seedRecordFrom), options)
    },
    'GET /topics/:topic/records?partition&isolation&fromOffset&limit': (call) => {
      const fromOffset = offsetFrom('records', 'fromOffset', call.optional('fromOffset') ?? '0')
      const records = cluster.records(call.text('topic'), {
        partition: call.optionalNumber('partition'),
        isolation: call.optional('isolation') as ReadOptions['isolation'],
      })
      return bounded(
        records.filter(({ offset }) => offset >= fromOffset).slice(0, call.optionalNumber('limit')),
      )
    },
    'POST /topics/:topic/wait-for-records': async (call) => {
      const options = call.wait<WaitForRecordsOptions>('count', 'partition', 'isolation')
      return bounded(await cluster.waitForRecords(call.text('topic'), options))
    },

    'POST /topics/:topic/partitions/:partition/batches': (call) =>
      cluster.appendBatches(call.text('topic'), call.number('partition'), call.bytes),
    'POST /topics/:topic/partitions/:partition/delete-records': (call) => {
      const offset = offsetFrom('deleteRecords', 'offset', call.json<{ offset: unknown }>('offset').offset)
      return cluster.deleteRecords(call.text('topic'), call.number('partition'), offset)
    },
    'POST /topics/:topic/partitions/:partition/move-leader': (call) => {
      const { node, truncateTo } = call.json<{ node: number; truncateTo?: unknown }>('node', 'truncateTo')
      return cluster.moveLeader(
        call.text('topic'),
        call.number('partition'),
        required('node', 'number', node),
        {
          truncateTo:
            truncateTo === undefined ? undefined : offsetFrom('moveLeader', 'truncateTo', truncateTo),
        },
      )
    },
  }
}

/** Decodes the bytes in a record. Whatever else is wrong with it is left for `append` to name. */
function seedRecordFrom(record: unknown, index: number): SeedRecord {
  if (!isObject(record))
    throw invalidArgument(`"records.${index}" must be an object, such as {"value": "text"}`)
  const read = (field: string, value: unknown): unknown => bytesFrom(`records.${index}.${field}`, value)
  let { headers } = record
  if (Array.isArray(headers)) {
    headers = headers.map((header, at) =>
      isObject(header) ? { ...header, value: read(`headers.${at}.value`, header.value) } : header,
    )
  } else if (isObject(headers)) {
    headers = Object.entries(headers).map(([key, value]) => ({ key, value: read(`headers.${key}`, value) }))
  }
  return {
    ...record,
    key: read('key', record.key),
    value: read('value', record.value),
    headers,
  } as SeedRecord
}

function bounded(records: ConsumerRecord[]): ConsumerRecord[] {
  let sizeBytes = 0
  for (const { topic, key, value, headers } of records) {
    sizeBytes += RECORD_FIELD_BYTES + topic.length + (key?.length ?? 0) + (value?.length ?? 0)
    for (const header of headers) sizeBytes += header.key.length + (header.value?.length ?? 0)
  }
  if (sizeBytes <= MAX_RECORD_REPLY_BYTES) return records
  throw new KafkaError(
    'LIMIT_EXCEEDED',
    `The ${records.length} records are more than the ${MAX_RECORD_REPLY_BYTES} bytes that one reply holds. Read them in parts, with "partition", "fromOffset" and "limit"`,
  )
}
