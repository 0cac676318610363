import { expect, it } from 'vitest'
import { coordinatorPartitionFor } from './coordinator-partition.ts'
import { decodeCoordinatorRecord, encodeCoordinatorRecord } from './coordinator-record.ts'

const hex = (...parts) => Buffer.from(parts.join(''), 'hex')
const key = { group: 'g', topic: 't', partition: 2 }

it.each([
  ['my-group', 12],
  ['consumer-group', 38],
  ['orders-service', 17],
  ['polygenelubricants', 0],
  ['', 0],
])('puts group %j in partition %i of 50', (group, partition) => {
  expect(coordinatorPartitionFor(group, 50)).toBe(partition)
})

it("writes an offset commit in Kafka's layout", () => {
  const value = { offset: 42n, leaderEpoch: 3, metadata: 'm', commitTimestamp: 9n }
  expect(encodeCoordinatorRecord({ type: 'OffsetCommit', key, value, version: 3 })).toEqual({
    key: hex('0001', '000167', '000174', '00000002'),
    value: hex('0003', '000000000000002a', '00000003', '00016d', '0000000000000009'),
  })
})

it('reads the oldest key type, and a tombstone', () => {
  const record = decodeCoordinatorRecord({ key: hex('0000', '000167', '000174', '00000002'), value: null })
  expect(record).toEqual({ type: 'OffsetCommit', key, value: null, version: null })
})

it('skips a record type that it does not know', () => {
  expect(decodeCoordinatorRecord({ key: hex('0063', 'ff'), value: hex('00') })).toBeNull()
})
