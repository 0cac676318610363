import { randomUUID } from 'node:crypto'
import { createClient } from '@tidemark/client'
import { apis, type Connection, encodeAssignment, encodeSubscription } from '@tidemark/shared'
import type { Driver, Place } from '../drivers/driver.ts'
import { checkCode, connectTo } from '../drivers/floor.ts'
import { peakRssMb, type Sample, signal } from '../meter.ts'
import { bufferWorkload, Tally } from '../workload.ts'
import { type Amount, produce } from './throughput.ts'

const CONNECTIONS = 8
const RECORDS_A_LOOK = 10_000

/** Produces and then consumes, from the first connection to the last close. */
export async function roundTrip(driver: Driver, job: Place & Amount): Promise<Sample> {
  const startedAt = performance.now()
  await produce(driver, { ...job, compression: 'none', method: 'sendBatches' })
  const client = createClient({ brokers: job.brokers })
  const tally = new Tally()
  const done = signal()
  let peakBytes = 0
  let look = (): void => undefined
  await client.pushConsumer({
    groupId: randomUUID(),
    topics: [job.topic],
    onAssigned(_, consumer) {
      consumer.closed.catch(done.reject)
      look = () => {
        peakBytes = Math.max(peakBytes, consumer.metrics().bufferedBytes)
      }
    },
    onRecord({ key, value }) {
      if (tally.count % RECORDS_A_LOOK === 0) look()
      tally.add(key as Buffer, value as Buffer)
      if (tally.count === job.count) done.resolve()
    },
  })
  await done.promise
  await client.close()
  const ms = performance.now() - startedAt
  tally.verify(bufferWorkload(job.valueBytes), job.count)
  return { ms, peakBufferedMb: peakBytes / 2 ** 20, peakRssMb: peakRssMb() }
}

async function joinAndCommit(connection: Connection, groupId: string, topic: string): Promise<void> {
  const metadata = encodeSubscription({
    topics: [topic],
    userData: null,
    owned: [],
    generation: null,
    rack: null,
  })
  const joined = await connection.request(
    apis.JoinGroup,
    {
      groupId,
      sessionTimeoutMs: 600_000,
      rebalanceTimeoutMs: 60_000,
      protocolType: 'consumer',
      protocols: [{ name: 'range', metadata }],
    },
    // Later versions take a second request to learn the member id.
    { maxVersion: 3 },
  )
  checkCode('JoinGroup', joined.errorCode)
  const { memberId, generationId } = joined
  const assignment = encodeAssignment({ partitions: [{ topic, partition: 0 }], userData: null })
  const sync = { groupId, memberId, generationId, assignments: [{ memberId, assignment }] }
  checkCode('SyncGroup', (await connection.request(apis.SyncGroup, sync, { maxVersion: 3 })).errorCode)
  const topics = [{ name: topic, partitions: [{ partitionIndex: 0, committedOffset: 0n }] }]
  const commit = { groupId, memberId, generationIdOrMemberEpoch: generationId, topics }
  const committed = await connection.request(apis.OffsetCommit, commit, { maxVersion: 9 })
  checkCode('OffsetCommit', committed.topics[0]?.partitions[0]?.errorCode)
}

/** Starts a mock, forms `count` groups of one member, each of which commits and stays, and closes it. */
export async function groups(_: Driver, job: { count: number }): Promise<Sample> {
  const { startMockCluster } = await import('@tidemark/mock-broker')
  const topic = 'orders'
  const startedAt = performance.now()
  const mock = await startMockCluster({ topics: { [topic]: 1 } })
  let next = 0
  const lane = async (): Promise<void> => {
    const connection = connectTo(mock.brokers)
    await connection.request(apis.FindCoordinator, { key: topic }, { maxVersion: 3 })
    while (next < job.count) await joinAndCommit(connection, `group-${next++}`, topic)
    connection.close()
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, lane))
  await mock.close()
  return { ms: performance.now() - startedAt }
}
