import { expect, test } from 'vitest'
import { scratch, tidemark } from '../../../packages/cli/src/testing/commands.ts'
import { clientFor } from '../../support/clients.ts'
import { describeJava, describeKafka, kafkaBrokers, runJava, uniqueName } from '../../support/kafka/index.ts'

const cli = (args, options) =>
  tidemark(args, { ...options, env: { TIDEMARK_BROKERS: kafkaBrokers().join(',') } })

/** Ten records in each of two partitions. */
async function filledTopic() {
  const topic = uniqueName('cli')
  await clientFor(kafkaBrokers()).admin.createTopics([{ topic, partitions: 2 }])
  for (const partition of [0, 1])
    await cli(`produce -t ${topic} -p ${partition}`, { stdin: [...'0123456789'].join('\n') })
  return topic
}

describeKafka('the command', () => {
  test('runs the demo and deletes what it made', async () => {
    const { status, stdout, stderr } = await tidemark(`demo --brokers ${kafkaBrokers()}`)
    expect(status, stderr).toBe(0)
    expect(stdout).toContain('Produced 600, handled 600, repeated 40, lost 0.')
    expect(stdout).toMatch(/2 members: ann, bob.*1 member: ann/s)
    const [name] = /tidemark-demo-\w+/.exec(stdout)
    const { admin } = clientFor(kafkaBrokers())
    expect(await admin.listTopics()).not.toContain(name)
    expect((await admin.listGroups()).map(({ groupId }) => groupId)).not.toContain(name)
  })

  test('consumes, reports lag, resets and reads the offsets topic', async () => {
    const [topic, group] = [await filledTopic(), uniqueName('cli')]
    expect((await cli(`consume -t ${topic} -g ${group}`)).stdout).toHaveLength(40)
    await cli(`offsets reset -g ${group} -t ${topic}:1 --shift-by -3 --execute`)
    expect(JSON.parse((await cli(`lag -g ${group} --json`)).stdout)).toMatchObject([
      { partition: 0, committed: '10', lag: '0' },
      { partition: 1, committed: '7', lag: '3' },
    ])
    expect((await cli(`offsets log -g ${group} --backwards`)).stdout).toContain(
      `${topic}-1 at 7, BACKWARDS from 10`,
    )
    expect((await cli(`consume -t ${topic} -p 0 --last 2`)).stdout).toBe('8\n9\n')
  })

  test('stops at the end of a log that ends in an aborted transaction', async () => {
    const topic = await filledTopic()
    const producer = clientFor(kafkaBrokers()).transactionalProducer({ transactionalId: uniqueName('cli') })
    const aborted = producer.transaction(async (tx) => {
      await tx.send({ topic, partition: 0, value: 'aborted' })
      throw new Error('on purpose')
    })
    await expect(aborted).rejects.toThrow('on purpose')
    expect((await cli(`consume -t ${topic} -p 0 --offset 9`)).stdout).toBe('9\n')
    expect((await cli(`consume -t ${topic} -p 0 --offset 9 --uncommitted`)).stdout).toBe('9\naborted\n')
  })
})

describeJava("the CSV of Kafka's reset tool", () => {
  test.each([
    ['one group', ['']],
    ['several groups', ['', ', "b" #2']],
  ])('goes both ways for %s', async (_name, suffixes) => {
    const topic = await filledTopic()
    const groups = suffixes.map((suffix) => uniqueName('cli') + suffix)
    const named = groups.flatMap((group) => ['--group', group])
    const reset = (...args) =>
      runJava('consumer.group.ConsumerGroupCommand', [
        '--bootstrap-server',
        kafkaBrokers().join(','),
        '--reset-offsets',
        ...named,
        ...args,
      ])
    const { admin } = clientFor(kafkaBrokers())
    const committed = async () =>
      (await Promise.all(groups.map((group) => admin.committed(group))))
        .flat()
        .map(({ nextOffset }) => nextOffset)

    const { stdout: theirs } = await reset('--topic', topic, '--to-offset', '4', '--export', '--dry-run')
    expect(await cli(['offsets', 'import', '-', ...named, '--execute'], { stdin: theirs })).toMatchObject({
      status: 0,
      stderr: '',
    })
    expect(await committed()).toEqual(groups.flatMap(() => [4n, 4n]))

    const ours = scratch('offsets.csv')
    await cli(['offsets', 'export', ...named, '-o', ours])
    for (const group of groups) await admin.resetOffsets(group, topic, 'latest')
    await reset('--from-file', ours, '--execute')
    expect(await committed()).toEqual(groups.flatMap(() => [4n, 4n]))
  })
})
