// Damaged and absurd requests, made from what a real client sends, so that they get past the first checks.
import { createClient } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import {
  apis,
  Connection,
  decodeRequest,
  decodeRequestHeader,
  encodeRequest,
  parseBrokers,
  seededRandom,
  silentLogger,
  virtualRuntime,
} from '@tidemark/shared'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR, mutate } from '../../../../packages/shared/src/testing/fuzzing.ts'
import { makeAbsurd, pick } from './absurd-values.ts'
import { API_BY_KEY, tamperedRuntime } from './tampering.ts'
import { workout } from './workout.ts'

const REQUESTS_PER_SEED = 2000
const partitions = [{ partition: 0, partitionIndex: 0 }]
/** For the APIs that the workout does not reach. */
const BY_HAND = {
  AddOffsetsToTxn: { transactionalId: 'target', groupId: 'target-classic' },
  AddPartitionsToTxn: {
    transactions: [{ transactionalId: 'target', topics: [{ name: 'target', partitions: [0] }] }],
  },
  AlterConfigs: {
    resources: [{ resourceType: 2, resourceName: 'target', configs: [{ name: 'segment.ms', value: '9' }] }],
  },
  DeleteGroups: { groupsNames: ['target-consumer'] },
  DeleteTopics: { topics: [{ name: 'other' }] },
  DescribeAcls: { resourceTypeFilter: 1, patternTypeFilter: 1, operation: 1, permissionType: 1 },
  DescribeTopicPartitions: {
    topics: [{ name: 'target' }],
    responsePartitionLimit: 1,
    cursor: { topicName: 'target' },
  },
  OffsetDelete: { groupId: 'target-classic', topics: [{ name: 'target', partitions }] },
  OffsetForLeaderEpoch: { topics: [{ topic: 'target', partitions }] },
  WriteTxnMarkers: { markers: [{ producerId: 9n, topics: [{ name: 'other', partitionIndexes: [0] }] }] },
}

function sized(frame) {
  const size = Buffer.alloc(4)
  size.writeInt32BE(frame.length)
  return [size, frame]
}

test.each(Array.from({ length: 4 * FUZZ_FACTOR }, (_, seed) => seed))(
  'a bad request of any API costs the mock at most its connection (seed %i)',
  async (seed) => {
    const runtime = virtualRuntime(seed)
    const { clock, transport } = runtime
    const random = seededRandom(seed)
    const bugs = []
    const note = (_, message) => {
      if (/mock broker failed|Cannot (read|set) prop|is not (a function|iterable)|out of range/.test(message))
        bugs.push(message.slice(0, 300))
    }
    const logger = { ...silentLogger, warn: note, error: note }
    const config = { 'transaction.version': 1 + (seed % 2), 'tidemark.max.partitions': 2000 }
    const cluster = await clock.run(startMockCluster({ runtime, logger, config, topics: { bystander: 1 } }))
    const [address] = parseBrokers(cluster.brokers)
    await cluster.append('bystander', [{ value: 'untouched' }])

    const samples = new Map()
    const keep = (frame) => {
      const { apiKey } = decodeRequestHeader(frame)
      samples.set(apiKey, [...(samples.get(apiKey) ?? []), frame])
    }
    const options = { brokers: cluster.brokers, logger: silentLogger }
    const recorded = createClient({ ...options, runtime: tamperedRuntime(runtime, { request: keep }) })
    await clock.run(workout(recorded, 'target'))
    // Members that stay, so that there are live groups to disturb.
    for (const protocol of ['classic', 'consumer'])
      await clock.run(
        recorded.pushConsumer({ groupId: `target-${protocol}`, protocol, topics: ['target'], onRecord() {} }),
      )
    const bystander = new Connection(address, { runtime })
    const { apiKeys } = await clock.run(bystander.request(apis.ApiVersions, {}, { version: 0 }))
    for (const { apiKey, maxVersion } of apiKeys.filter(({ apiKey }) => !samples.has(apiKey))) {
      const api = API_BY_KEY.get(apiKey)
      const header = { version: maxVersion, correlationId: 1, clientId: 'c' }
      keep(Buffer.concat(encodeRequest(api, header, BY_HAND[api.name] ?? {})).subarray(4))
    }

    const damaged = ({ apiKey, minVersion, maxVersion }) => {
      const frame = pick(samples.get(apiKey), random)
      if (random.next() < 0.4) return sized(mutate(frame, random))
      const api = API_BY_KEY.get(apiKey)
      const header = decodeRequestHeader(frame)
      const request = decodeRequest(api, frame)
      if (random.next() < 0.3)
        header.version = minVersion + Math.floor(random.next() * (maxVersion - minVersion + 1))
      if (random.next() < 0.1) header.clientId = pick([null, 'x'.repeat(32_767)], random)
      do makeAbsurd(request, random)
      while (random.next() < 0.3)
      try {
        return [Buffer.concat(encodeRequest(api, header, request))]
      } catch {
        return sized(frame)
      }
    }
    const answered = new Set()
    for (let round = 0; round < REQUESTS_PER_SEED; round++) {
      const range = apiKeys[round % apiKeys.length]
      const events = { onFrame: () => answered.add(range.apiKey), onClose() {} }
      const channel = await clock.run(transport.connect(address, { maxFrameBytes: 2 ** 26 }, events))
      channel.write(damaged(range))
      await clock.advance(3)
      channel.close()
    }
    expect(apiKeys.filter(({ apiKey }) => !answered.has(apiKey))).toEqual([])
    const groupIds = (await clock.run(recorded.admin.listGroups())).map(({ groupId }) => groupId)
    await clock.run(recorded.admin.describeGroups(groupIds.filter((id) => id.startsWith('target-'))))
    await clock.run(recorded.close())

    // Every timer that those requests set gets its chance, and then the state has to be whole.
    await cluster.advanceTime(3_600_000)
    await clock.run(bystander.request(apis.Metadata, { topics: null }, { version: 12 }))
    expect(cluster.records('bystander').map(({ value }) => `${value}`)).toEqual(['untouched'])
    for (const topic of cluster.topics()) cluster.records(topic)
    const offsets = (of) =>
      of
        .groups()
        .map((group) => [group.id, group.committed('target', 0)])
        .filter(([, offset]) => offset !== null)
    const restored = await clock.run(
      startMockCluster({ runtime, logger, config, restore: await cluster.snapshot() }),
    )
    expect(offsets(restored)).toEqual(offsets(cluster))
    const fresh = createClient({ ...options, runtime })
    await clock.run(workout(fresh, 'afterwards'))
    bystander.close()
    await clock.run(Promise.all([fresh.close(), cluster.close(), restored.close()]))
    expect([...new Set(bugs)]).toEqual([])
  },
)
