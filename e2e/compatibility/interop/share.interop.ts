import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { runJava, uniqueName } from '../../support/kafka/index.ts'
import { brokersUnderTest } from './broker.ts'
import { DrivenClient } from './driven-client.ts'
import { javaCommand } from './java-command.ts'
import { franzGoProgram } from './toolchains.ts'
import { Witness } from './witness.ts'

const PORTION = 8

test('Java and franz-go share one partition, and ShareGroupCommand runs their group', {
  timeout: 600_000,
}, async () => {
  const brokers = await brokersUnderTest()
  const [topic, group] = [await new Witness(brokers).topic(1), uniqueName('workers')]
  const [javaWords, goWords] = [await javaCommand('JavaClient'), await franzGoProgram()]
  const [java, go, producer] = [javaWords, goWords, goWords].map((words) => new DrivenClient(words, brokers))
  async function command(...words: string[]): Promise<string> {
    const { stdout, stderr, code } = await runJava('consumer.group.ShareGroupCommand', [
      '--bootstrap-server',
      brokers[0],
      ...words,
    ])
    expect(code, stderr).toBe(0)
    return stdout.replace(/ +/g, ' ')
  }
  const onTopic = ['--group', group, '--topic', topic]

  await producer.run('produce', topic, 'none', 0, PORTION)
  expect(await command('--reset-offsets', ...onTopic, '--to-earliest', '--execute')).toContain(
    `${group} ${topic} 0 0`,
  )
  for (const client of [java, go]) client.share(topic, group)
  let count = PORTION
  await eventually(async () => {
    await producer.run('produce', topic, 'gzip', count, PORTION)
    count += PORTION
    for (const { deliveries } of [java, go]) expect(deliveries.length).toBeGreaterThanOrEqual(PORTION)
  })
  const expected = Array.from({ length: count }, (_, n) =>
    n % 4 === 1 ? [`${n}#1`, `${n}#2`] : `${n}#1`,
  ).flat()
  await eventually(() => expect([...java.deliveries, ...go.deliveries].sort()).toEqual(expected.sort()))

  const members = await command('--describe', '--group', group, '--members')
  expect(members.match(new RegExp(` (java|kgo) 1 ${topic}:0`, 'g')), members).toHaveLength(2)
  await Promise.all([java.leave(), go.leave()])
  await producer.run('produce', topic, 'none', count, 3)
  expect(await command('--describe', '--group', group)).toMatch(new RegExp(`${group} ${topic} 0 \\d+ 3\\b`))
  expect(await command('--list', '--state')).toContain(`${group} Empty`)
  expect(await command('--delete-offsets', ...onTopic)).toContain(`${topic} Successful`)
  expect(await command('--delete', '--group', group)).toContain('was successful')
})
