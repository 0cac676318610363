import { expect, test } from 'vitest'
import { startRig } from './testing/wire-rig.ts'

const position = { topic: 't', partition: 0, nextOffset: 1n }

test.each([
  ['"topics" must be an object', () => startRig({ topics: new Map([['a', 1]]) })],
  ['"config" must be an object', () => startRig({ config: new Map([['num.partitions', 2]]) })],
  ['must be an object, such as', (cluster) => cluster.configureTopic('t', new Map([['retention.ms', 1]]))],
  [
    '"records.0.headers" must be an object',
    (cluster) => cluster.append('t', [{ value: 'a', headers: new Map([['a', 'b']]) }]),
  ],
  [
    '"records.0.value" must be a string',
    (cluster) => cluster.append('t', [{ value: new Uint16Array([258]) }]),
  ],
  ['the topic must be a string', (cluster) => cluster.append(undefined, [{ value: 'a' }])],
  ["nodes 1 to 1, not '1'", (cluster) => cluster.node('1')],
  ["partitions 0 to 0, not '0'", (cluster) => cluster.moveLeader('t', '0', 1)],
  ["Node '1' does not exist", (cluster) => cluster.group('g').moveCoordinator('1')],
  ['takes a topic and a partition', (cluster) => cluster.group('g').committed('t')],
  ['takes a topic and a partition', (cluster) => cluster.group('g').committed(position)],
  ['"timeout" is not known', (cluster) => cluster.group('g').waitForCommit(position, { timeout: 1 })],
  ['"timeout" is not known', (cluster) => cluster.waitForRequests({}, { timeout: 1 })],
])('a mistake that could pass unnoticed is refused with: %s', async (reason, call) => {
  const { cluster } = await startRig()
  await expect(async () => call(cluster)).rejects.toThrow(reason)
  expect(cluster.records('t')).toEqual([])
})
