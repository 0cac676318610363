import { expect, test } from 'vitest'
import { scratch, tidemark } from '../testing/commands.ts'
import { readBrokerFile } from './broker-file.ts'

test('reads a number in quotes or with a decimal point, and keeps the digits of a large one', async () => {
  const json =
    '{"topics": {"a": "6", "b": {"partitions": "2", "replicationFactor": "1"}}, "config": {"num.partitions": 4.0, "log.retention.ms": 9223372036854775807}}'
  expect((await readBrokerFile(scratch('b.json', json), expect.unreachable)).options).toEqual({
    topics: { a: 6, b: { partitions: 2, replicationFactor: 1 } },
    config: { 'num.partitions': '4', 'log.retention.ms': '9223372036854775807' },
  })
})

test('warns of a properties file with no settings', async () => {
  const warnings = []
  await readBrokerFile(scratch('server.properties', '# nothing\n'), (message) => warnings.push(message))
  expect(warnings).toEqual([expect.stringContaining('server.properties has no settings')])
})

test.each([
  ['\n"a": {"config": {\n"cleanup.policy": "Compact"}}', 'line 3: Topic config "cleanup.policy" must be'],
  ['\n"a": {"config": {"retention.ms": 1,\n"remarks": "x"}}', 'line 3: Unknown topic config name: remarks'],
  [
    '\n"a": {"config": {"retention.ms": 1}},\n"b": {"config": {"retention.ms": "x"}}',
    'line 3: Topic config "retention.ms" must be',
  ],
  ['\n"a": 1,\n"b": {"replicationFactor": 2}', 'b.json, line 3: '],
  ['\n"a.b": 1,\n"a_b": 1', 'b.json, line 3: '],
])("gives the line of a topic's wrong setting, %#", async (topics, message) => {
  const file = scratch('b.json', `{"topics": {${topics}}}`)
  expect(await tidemark(['broker', '--port', '0', '-c', file])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  })
})
