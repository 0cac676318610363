import * as dropIn from '@tidemark/kafkajs'
import kafkajs from 'kafkajs'
import { expect, test } from 'vitest'

const names = Object.keys(kafkajs)

test('it exports the names that kafkajs does, and the same constants', () => {
  expect(Object.keys(dropIn).sort()).toEqual(names.toSorted())
  const constants = names.filter((name) => /Types$|^ConfigSource$|^logLevel$/.test(name))
  expect(constants).toHaveLength(8)
  for (const name of constants) expect({ ...dropIn }[name], name).toEqual(kafkajs[name])
})

test('error classes have the same ancestors', () => {
  const ancestors = (library, name) =>
    names.filter((other) => other.startsWith('KafkaJS') && library[name].prototype instanceof library[other])
  for (const name of names.filter((each) => each.startsWith('KafkaJS'))) {
    expect(ancestors(dropIn, name), name).toEqual(ancestors(kafkajs, name))
  }
})

test.each(['producer', 'consumer', 'admin'])('the %s has the same methods and events', (kind) => {
  const [ours, theirs] = [dropIn, kafkajs].map(({ Kafka }) =>
    new Kafka({ brokers: [], logLevel: 0 })[kind]({ groupId: 'g' }),
  )
  expect(Object.keys(ours).sort()).toEqual(Object.keys(theirs).sort())
  expect(ours.events).toEqual(theirs.events)
})

test.each(Object.keys(kafkajs.Partitioners))('%s places 1,000 keys as in kafkajs', (name) => {
  const partitionMetadata = Array.from({ length: 12 }, (_, partitionId) => ({ partitionId, leader: 1 }))
  const keys = Array.from({ length: 1000 }, (_, n) =>
    n % 2 ? `clé-${n}`.repeat(n % 7) : Buffer.from([255, n, n >> 2, 128, n].slice(n % 5)),
  )
  const [ours, theirs] = [dropIn, kafkajs].map(({ Partitioners }) => {
    const place = Partitioners[name]()
    return keys.map((key) => place({ topic: 't', partitionMetadata, message: { key } }))
  })
  expect(ours).toEqual(theirs)
})

test.each([
  ['MemberMetadata', { version: 5, topics: ['a', 'b'], userData: Buffer.from('data') }],
  ['MemberAssignment', { version: 5, assignment: { a: [0, 2], b: [1] }, userData: Buffer.alloc(0) }],
])('%s has the same bytes', (name, message) => {
  const bytes = kafkajs.AssignerProtocol[name].encode(message)
  expect(dropIn.AssignerProtocol[name].encode(message)).toEqual(bytes)
  expect(dropIn.AssignerProtocol[name].decode(bytes)).toEqual(message)
})
