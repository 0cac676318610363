import { apis, errorName } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { errorsOf, startRig } from '../../testing/wire-rig.ts'

test.each([
  ['the end', -1n, 11, 'NONE', 4n, -1n],
  ['the start', -2n, 11, 'NONE', 1n, -1n],
  ['the newest record', -3n, 7, 'NONE', 2n, 900n],
  ['the local start', -4n, 8, 'NONE', 1n, -1n],
  ['the last tiered offset', -5n, 9, 'NONE', -1n, -1n],
  ['a time before the start', 0n, 1, 'NONE', 1n, 200n],
  ['a time between records', 250n, 1, 'NONE', 2n, 900n],
  ['a time after all', 901n, 1, 'NONE', -1n, -1n],
  ['the newest record, too early a version', -3n, 6, 'UNSUPPORTED_VERSION', -1n, -1n],
  ['an unknown special time', -7n, 11, 'UNSUPPORTED_VERSION', -1n, -1n],
])('looks up %s', async (_name, timestamp, version, ...expected) => {
  const rig = await startRig()
  await rig.cluster.append(
    't',
    [100, 200, 900, 300].map((timestampMs) => ({ value: 'v', timestampMs })),
    { recordsPerBatch: 2 },
  )
  await rig.cluster.deleteRecords('t', 0, 1n)
  const { topics } = await rig.send(
    apis.ListOffsets,
    { topics: [{ name: 't', partitions: [{ timestamp }] }] },
    { version },
  )
  expect(
    topics[0]?.partitions.map((found) => [errorName(found.errorCode), found.offset, found.timestamp]),
  ).toEqual([expected])
})

test('a partition listed twice is an invalid request', async () => {
  const rig = await startRig()
  const { topics } = await rig.send(apis.ListOffsets, { topics: [{ name: 't', partitions: [{}, {}] }] })
  expect(errorsOf(topics[0]?.partitions)).toEqual(['INVALID_REQUEST'])
})
