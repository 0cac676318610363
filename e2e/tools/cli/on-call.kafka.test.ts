// The runbook in docs/on-call.md, on real Kafka.
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { tidemark } from '../../../packages/cli/src/testing/commands.ts'
import { clientFor } from '../../support/clients.ts'
import { eventually } from '../../support/eventually.ts'
import { describeKafka, kafkaBrokers, uniqueName } from '../../support/kafka/index.ts'

const cli = (args) => tidemark(args, { env: { TIDEMARK_BROKERS: kafkaBrokers().join(',') } })
const MOST_RECORDS = 20_000

/** Two members under traffic. The handler never returns from the value `poison`, and ignores its signal. */
async function hungGroup(options) {
  const [topic, groupId] = [uniqueName('orders'), uniqueName('billing')]
  const client = clientFor(kafkaBrokers())
  await client.admin.createTopics([{ topic, partitions: 2 }])
  const seen = []
  const onRecord = ({ value }) => seen.push(`${value}`) && `${value}` === 'poison' && new Promise(() => 0)
  const timers = {
    stallTimeoutMs: 1000,
    drainTimeoutMs: 1000,
    heartbeatIntervalMs: 200,
    commitIntervalMs: 200,
  }
  const members = await Promise.all(
    [1, 2].map(() =>
      clientFor(kafkaBrokers()).pushConsumer({ groupId, topics: [topic], onRecord, ...timers, ...options }),
    ),
  )
  const sources = (member) => member.assignment().filter((place) => place.topic === topic)
  await eventually(() => expect(members.map((member) => sources(member).length)).toEqual([1, 1]))
  const producer = client.producer()
  const sent = []
  const send = (value, more) =>
    sent.push(value) && producer.send({ topic, key: value, value, partition: sent.length % 2, ...more })
  for (let n = 0; n < 5; n++) await send(`early-${n}`, { partition: 0 })
  await send('poison', { partition: 0, timestampMs: Date.now() - 600_000 })
  let flowing = true
  const traffic = (async () => {
    for (let n = 0; flowing && n < MOST_RECORDS; n++) await Promise.all([send(`${n}`), sleep(10)])
  })()
  const stopTraffic = () => {
    flowing = false
    return traffic
  }
  onTestFinished(stopTraffic)
  return { topic, groupId, members, seen, sent, stopTraffic }
}

describeKafka('on call', () => {
  test.each([
    { name: 'by key, with dead letters', look: '', ordering: 'key', retry: { whenExhausted: 'dead-letter' } },
    { name: 'with the default ordering and failure policy', look: '--stuck 2s' },
    {
      name: "under KIP-848's protocol",
      look: '',
      ordering: 'none',
      protocol: 'consumer',
      heartbeatIntervalMs: undefined,
    },
  ])('three commands name, show and dead-letter a hung record: $name', async ({ name, look, ...options }) => {
    const { topic, groupId, members, seen, sent, stopTraffic } = await hungGroup(options)

    const [show, clear] = await eventually(async () => {
      const { stdout } = await cli(`lag --group ${groupId} ${look}`)
      expect(stdout).toContain(`Offset 5 of ${topic}-0 holds back group "${groupId}"`)
      expect(stdout).toMatch(
        look ? /10m.*at offset 5 for 2s/ : /10m.*blocked by offset 5; \d+ after it finished/,
      )
      return [...stdout.matchAll(/^ {2}tidemark (.*)$/gm)].map(([, command]) => command)
    })
    expect((await cli(show)).stdout).toMatch(new RegExp(`^\\S+\t${topic}-0@5\tpoison\tpoison\t\n$`))
    expect((await cli(clear)).stdout).toContain('Dry run: nothing changed')
    expect(await cli(`${clear} --reason hung --execute`)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/It is dead letter \d:0 in/),
    })

    await stopTraffic()
    await eventually(async () => {
      const { stdout } = await cli(`lag --group ${groupId}`)
      expect(stdout).toContain('Total lag: 0 over 2 partitions\nWork left: 0\nWaiting dead letters: 1\n')
    })
    expect(seen.toSorted()).toEqual(sent.toSorted())
    expect(members.map((member) => member.health().healthy)).toEqual([true, true])

    const [letter] = JSON.parse((await cli(`dlq list --group ${groupId} --json`)).stdout)
    expect(letter).toMatchObject({
      record: { offset: '5', value: 'poison' },
      error: expect.stringContaining('hung'),
    })
    await cli(`dlq replay --group ${groupId} --id ${letter.id} --set-value mended --execute`)
    await eventually(() => expect(seen.slice(sent.length)).toEqual(['mended']))
    await eventually(async () =>
      expect((await cli(`lag --group ${groupId}`)).stdout).toMatch(/Work left: 0\n$/),
    )
  })

  test('a reset past the record of a stopped group runs no finished record again', async () => {
    const { topic, groupId, members, seen, sent, stopTraffic } = await hungGroup({ ordering: 'none' })
    await eventually(() => expect(sent.length).toBeGreaterThan(30))
    await stopTraffic()
    await eventually(() => expect(seen).toHaveLength(sent.length))
    await Promise.all(members.map((member) => member.close()))
    const { stdout } = await cli(`offsets reset --group ${groupId} --topic ${topic}:0 --shift-by 1 --execute`)
    expect(stdout).toMatch(/ 5 +6 +skips 1\n/)
    await clientFor(kafkaBrokers()).producer().send({ topic, partition: 0, value: 'last' })
    const again = []
    await clientFor(kafkaBrokers()).pushConsumer({
      groupId,
      topics: [topic],
      onRecord: ({ value }) => again.push(`${value}`),
    })
    await eventually(() => expect(again).toEqual(['last']))
  })

  test('topics and groups are created, described, altered and deleted', async () => {
    const [topic, group] = [uniqueName('orders'), uniqueName('billing')]
    const ok = async (args) => {
      const { status, stdout, stderr } = await cli(args)
      expect(status, stderr).toBe(0)
      return stdout
    }
    await ok(`topics create ${topic} --set segment.ms=600000`)
    await ok(`topics alter ${topic} --partitions 2 --set retention.ms=60000 --unset segment.ms --execute`)
    await eventually(async () =>
      expect(await ok(`topics describe ${topic}`)).toMatch(
        /2 partitions.*SOURCE\nretention.ms +60000 +topic\n$/s,
      ),
    )
    await ok(`offsets reset -g ${group} -t ${topic} --to-earliest --execute`)
    expect(await ok('groups list --state empty')).toContain(group)
    expect(await ok(`groups delete ${group} --execute`)).toContain('Deleted 1 group and 2 offsets.')
    expect((await cli(`groups describe ${group}`)).status).toBe(1)
    await ok(`topics delete ${topic} --execute`)
    expect(await ok('topics list')).not.toContain(topic)
  })
})
