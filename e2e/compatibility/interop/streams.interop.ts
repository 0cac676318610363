import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Partitioners } from 'kafkajs'
import { expect, onTestFinished, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { uniqueName } from '../../support/kafka/index.ts'
import { brokersUnderTest } from './broker.ts'
import { javaCommand } from './java-command.ts'
import { Witness } from './witness.ts'

const WORDS = ['ebb', 'flood', 'neap', 'spring', 'slack', 'surge', 'bore']
const line = (n) => WORDS.slice(0, 1 + (n % WORDS.length)).join(' ')

test('Kafka Streams counts words with exactly_once_v2, and restores its state from the changelog', async () => {
  const brokers = await brokersUnderTest()
  const witness = new Witness(brokers)
  const [source, target] = [await witness.topic(3), await witness.topic(3)]
  const [java, ...words] = await javaCommand('WordCount')

  const producer = witness.kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
  const reader = witness.kafka.consumer({ groupId: uniqueName('reader'), maxWaitTimeInMs: 100 })
  onTestFinished(() => Promise.all([producer.disconnect(), reader.disconnect()]))
  const counted = {}
  await producer.connect()
  await reader.subscribe({ topic: target, fromBeginning: true })
  await reader.run({
    async eachMessage({ message }) {
      counted[message.key] = Number(message.value)
    },
  })

  const expected = {}
  // Each run has an empty state directory, so the second can only be right by reading the changelog.
  for (const size of [500, 300]) {
    const lines = Array.from({ length: size }, (_, n) => line(n))
    for (const word of lines.join(' ').split(' ')) expected[word] = (expected[word] ?? 0) + 1
    await producer.send({ topic: source, messages: lines.map((value) => ({ value })) })

    const state = await mkdtemp(join(tmpdir(), 'tidemark-streams-'))
    const streams = spawn(java, [...words, brokers.join(','), source, target, state], {
      stdio: ['pipe', 'inherit', 'inherit'],
    })
    const exited = once(streams, 'close')
    onTestFinished(async () => {
      streams.kill('SIGKILL')
      await exited
      await rm(state, { recursive: true })
    })
    await eventually(() => expect(counted).toEqual(expected))
    streams.stdin.end()
    expect(await exited).toEqual([0, null])
    const ends = await witness.ends(source)
    await eventually(async () => expect(await witness.committed(target, source)).toEqual(ends))
  }
  expect(counted).toEqual(expected)
})
