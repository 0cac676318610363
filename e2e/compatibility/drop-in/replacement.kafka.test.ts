import * as dropIn from '@tidemark/kafkajs'
import kafkajs from 'kafkajs'
import { expect, onTestFinished, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'
import { Witness } from '../interop/witness.ts'

const PARTITIONS = 6

describeEachBroker('a live kafkajs group', (target) => {
  test('is replaced member by member, and back again, with no record lost', async () => {
    const witness = new Witness(target.brokers)
    const [topic, groupId] = [await witness.topic(PARTITIONS), uniqueName('group')]
    const handled = new Set()
    const crashes = []

    async function startMember(library) {
      const kafka = new library.Kafka({ brokers: target.brokers, logLevel: library.logLevel.NOTHING })
      const consumer = kafka.consumer({ groupId, heartbeatInterval: 50, maxWaitTimeInMs: 50 })
      onTestFinished(() => consumer.disconnect())
      const member = { library, consumer, partitions: [], count: 0, leads: false }
      consumer.on(consumer.events.CRASH, ({ payload }) => crashes.push(payload.error))
      consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
        Object.assign(member, {
          partitions: payload.memberAssignment[topic] ?? [],
          leads: payload.isLeader,
          count: 0,
        })
      })
      await consumer.connect()
      await consumer.subscribe({ topic, fromBeginning: true })
      await consumer.run({
        async eachMessage({ message }) {
          handled.add(Number(message.value))
          member.count++
        },
      })
      return member
    }

    const producer = witness.kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
    await producer.connect()
    let [sent, flowing] = [0, true]
    const traffic = (async () => {
      for (; flowing; sent += PARTITIONS) {
        const messages = Array.from({ length: PARTITIONS }, (_, partition) => ({
          partition,
          value: `${sent + partition}`,
        }))
        await producer.send({ topic, messages })
      }
    })().finally(() => producer.disconnect())
    const stopTraffic = () => {
      flowing = false
      return traffic
    }
    onTestFinished(stopTraffic)

    const members = [await startMember(kafkajs), await startMember(kafkajs), await startMember(kafkajs)]
    const allAtWork = () =>
      eventually(() => {
        expect(members.flatMap(({ partitions }) => partitions).sort()).toEqual([...Array(PARTITIONS).keys()])
        expect(Math.min(...members.map(({ count }) => count))).toBeGreaterThan(0)
      })
    const leaders = []
    for (const library of [dropIn, dropIn, dropIn, kafkajs, kafkajs, kafkajs]) {
      members.push(await startMember(library))
      await allAtWork()
      leaders.push(members.find(({ leads }) => leads).library === dropIn ? 'drop-in' : 'kafkajs')
      await members.shift().consumer.disconnect()
      await allAtWork()
    }
    await stopTraffic()

    const ends = await witness.ends(topic)
    await eventually(async () => expect(await witness.committed(groupId, topic)).toEqual(ends))
    expect([...handled].sort((a, b) => a - b)).toEqual([...Array(sent).keys()])
    expect(crashes).toEqual([])
    // The first newcomer of each kind is assigned its partitions by a leader of the other kind.
    expect([leaders[0], leaders[3]]).toEqual(['kafkajs', 'drop-in'])
  })
})
