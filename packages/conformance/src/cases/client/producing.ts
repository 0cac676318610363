import { murmur2, type RequestOf } from '@tidemark/shared'
import { type Partition, recordsOf } from '../../probe/partition.ts'
import { equal, within } from '../../run/verdict.ts'
import { type ClientCase, range } from './client-context.ts'

async function valuesIn(log: Partition): Promise<string[]> {
  return (await log.read()).flatMap(recordsOf).map(({ value }) => String(value))
}

export const producingCases: ClientCase[] = [
  {
    id: 'F2',
    title: 'Overlapping idempotent sends are each stored once',
    rule: 'Twenty sends to one partition are made without waiting, and the answer to the first request is lost. All succeed, and the log has each once, in call order.',
    needs: ['producer'],
    async run(t) {
      const log = await t.topic()
      const producer = await t.clientProducer({ idempotent: true })
      let isLost = false
      producer.wire.intercept('Produce', async (_, forward) => {
        const response = await forward()
        if (isLost) return response
        isLost = true
        throw new Error('the answer to a Produce is lost')
      })
      const values = range(0, 20).map(String)
      const sends = values.map((value) => producer.call('send', { topic: log.topic, key: null, value }))
      for (const send of sends) await t.succeeds('a send', send)
      equal('the log', await valuesIn(log), values)
    },
  },
  {
    id: 'F15',
    title: 'A record that always fails becomes a dead letter',
    rule: 'Record 3 of 10 always fails, with a limit of three attempts. The count of attempts survives a restart. Nothing is lost if the write of the dead letter is refused, or if the consumer crashes before it is stored. The other records are finished.',
    needs: ['dead-letter'],
    slow: true,
    async run(t) {
      const scene = await t.scene({ records: 10 })
      const letters = await t.topic()
      const settings = { deadLetter: { topic: letters.topic, attempts: 3 } }
      const members = [
        await t.consumer(scene, settings),
        await t.consumer(scene, settings),
        await t.consumer(scene, settings),
      ] as const
      const [first, second, third] = members
      for (const member of members) member.handler = ({ offset }) => (offset === 3 ? 'throw' : undefined)
      const handled = (): number[] => members.flatMap((member) => member.offsets())
      const attempts = (): number => handled().filter((offset) => offset === 3).length

      // The second attempt cannot end before the consumer is closing, so the third falls to its successor.
      let closing: Promise<void> | undefined
      first.handler = async ({ offset }) => {
        if (offset !== 3) return undefined
        if (attempts() !== 2) return 'throw'
        closing = t.close(first)
        closing.catch(() => {})
        await t.succeeds('a call into the process while it closes', first.call('ping'))
        return 'throw'
      }
      first.start()
      await t.until('record 3 is tried again', () => closing !== undefined)
      await closing

      const isLetter = ({ topicData }: RequestOf<'Produce'>): boolean =>
        topicData.some(({ name, topicId }) => (name ? name === letters.topic : topicId === letters.topicId))
      const write = second.wire.hold('Produce', isLetter)
      second.wire.refuse('Produce', 'NOT_ENOUGH_REPLICAS', { matches: isLetter })
      second.start()
      await t.until('a refused dead letter is written again', () => write.reached)
      equal('the attempts across a restart', attempts(), 3)
      await t.linger(second, 'while a dead letter is not acknowledged')
      await t.crash(second, scene.group)

      third.start()
      await t.until('the dead letter is stored after a crash', async () => (await letters.end()) > 0)
      equal('the dead letters', await valuesIn(letters), ['3'])
      await t.commits('the offset after a dead letter', scene.group, scene.log, 10)
      equal(
        'the records never handled',
        range(0, 10).filter((offset) => !handled().includes(offset)),
        [],
      )
    },
  },
  {
    id: 'F18',
    title: 'Keys land where the Java client puts them',
    rule: 'By default, each of 1,000 keys goes to the partition that the murmur2 partitioner of the Java client picks. The topic has 12 partitions.',
    needs: ['producer'],
    async run(t) {
      const logs = await t.partitions(12)
      const producer = await t.clientProducer()
      for (const hundred of range(0, 10)) {
        const keys = range(hundred * 100, hundred * 100 + 100).map((index) => `key-${index}`)
        const sends = keys.map((key) => producer.call('send', { topic: logs[0].topic, key, value: key }))
        for (const send of sends) await t.succeeds('a send', send)
      }
      const stored = await Promise.all(logs.map(valuesIn))
      equal('the keys stored', new Set(stored.flat()).size, 1000)
      const misplaced = stored.flatMap((keys, partition) =>
        keys.filter((key) => (murmur2(Buffer.from(key)) & 0x7fffffff) % logs.length !== partition),
      )
      within('the keys in another partition than Java picks', misplaced.length, { max: 0 })
    },
  },
]
