import { expect, it } from 'vitest'
import { coordinatorRecordTypes } from '../generated/index.ts'
import { seededRandom } from '../runtime/random.ts'
import { FUZZ_FACTOR, mutate } from '../testing/fuzzing.ts'
import { randomMessage } from '../testing/random-message.ts'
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

it.each(Object.keys(coordinatorRecordTypes))('reads a damaged %s record or calls it malformed', (type) => {
  const random = seededRandom(3)
  const codecs = coordinatorRecordTypes[type]
  const refusals = new Set()
  for (let run = 0; run < 100 * FUZZ_FACTOR; run++) {
    const record = encodeCoordinatorRecord({
      type,
      key: randomMessage(codecs.key, 0, random),
      value: randomMessage(codecs.value, codecs.value.maxVersion, random),
    })
    const part = run % 2 === 0 ? 'key' : 'value'
    try {
      decodeCoordinatorRecord({ ...record, [part]: mutate(record[part], random) })
    } catch (error) {
      refusals.add(error.code)
    }
  }
  expect([...refusals]).toEqual(['MALFORMED_MESSAGE'])
})
