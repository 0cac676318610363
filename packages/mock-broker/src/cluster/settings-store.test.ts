import { silentLogger } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { shareOffsetReset } from './group-config.ts'
import { SettingsStore } from './settings-store.ts'

function open(config: object, rest: object = {}) {
  const warnings: string[] = []
  const logger = { ...silentLogger, warn: (_fields, message) => warnings.push(message) }
  return Object.assign(new SettingsStore({ config, strict: true, nodes: 1, logger, ...rest }), { warnings })
}

test('a given value beats both defaults, and may be text', () => {
  const name = 'group.initial.rebalance.delay.ms'
  const stores = [open({}, { strict: false }), open({}), open({ [name]: ' 7' })]
  expect(stores.map(({ config }) => config[name])).toEqual([0, 3000, 7])
})

test('default replication factors shrink to fit the cluster', () => {
  const factors = [1, 2, 5].map((nodes) => open({}, { nodes }).config['offsets.topic.replication.factor'])
  expect(factors).toEqual([1, 2, 3])
})

test.each([
  [{}, 604_800_000],
  [{ 'log.retention.hours': 2 }, 7_200_000],
  [{ 'log.retention.minutes': 1, 'log.retention.hours': 2 }, 60_000],
  [{ 'log.retention.ms': 5, 'log.retention.minutes': 1 }, 5],
  [{ 'log.retention.hours': -1 }, -1],
])('%j gives a retention of %i ms', (input, expected) => {
  expect(open(input).config['log.retention.ms']).toBe(expected)
})

test('the settings that have no effect are named once', () => {
  const store = open({ 'num.io.threads': 4, 'num.partitions': 2, 'zookeeper.connect': 'zk:2181' })
  store.store('broker', '1', new Map(Object.entries({ 'num.io.threads': '5', 'log.preallocate': 'true' })))
  expect(store.warnings).toEqual([
    'These broker settings have no effect on the mock: num.io.threads, zookeeper.connect',
    'These broker settings have no effect on the mock: log.preallocate',
  ])
})

test('every misspelt name and bad value is refused at once', () => {
  expect(() =>
    open({ 'num.partition': 1, 'num.io.threads': 0, 'listener.name.in.ssl.client.auth': 'maybe' }),
  ).toThrow(/"num.partition" is not a .*"num.io.threads" must be .*ssl.client.auth" must be one of/)
})

test('settings that contradict each other are refused, unless a snapshot holds them', () => {
  const config = { 'group.consumer.heartbeat.interval.ms': 100 }
  expect(() => open(config)).toThrow('"group.consumer.min.heartbeat.interval.ms" (5000) must not be above')
  expect(open({}, { savedConfig: config }).config['group.consumer.heartbeat.interval.ms']).toBe(100)
})

test("a default of the mock's gives way where Kafka's would be accepted", () => {
  const { config } = open({ 'group.consumer.min.heartbeat.interval.ms': 1000 }, { strict: false })
  expect(config['group.consumer.heartbeat.interval.ms']).toBe(5000)
})

test('without strict, a long session needs no higher limit', () => {
  const config = { 'group.consumer.session.timeout.ms': 90_000 }
  expect(open(config, { strict: false }).config['group.consumer.max.session.timeout.ms']).toBe(90_000)
  expect(() => open(config)).toThrow('must not be above "group.consumer.max.session.timeout.ms"')
})

test("a group's own setting holds over the broker's, unless Kafka could not read it", () => {
  const store = open({ 'group.share.delivery.count.limit': 4 })
  const limits = ['3', ' 7'].map((value) => {
    store.store('group', 'g', new Map([['share.delivery.count.limit', value]]))
    return store.group('g', null)['share.delivery.count.limit']
  })
  expect([...limits, store.group('other', null)['share.delivery.count.limit']]).toEqual([3, 3, 4])
  expect(store.warnings).toEqual([expect.stringContaining('has a space around it')])
})

test.each(['', '1'])(
  'broker "%s" keeps its settings while an assignment interval has a space around it',
  (name) => {
    const store = open({})
    const change = (interval: string, retention: string) => {
      const texts = { 'group.share.assignment.interval.ms': interval, 'log.retention.ms': retention }
      store.store('broker', name, new Map(Object.entries(texts)))
      return store.broker(1)['log.retention.ms']
    }
    expect([change('7', '1000'), change(' 7 ', '2000'), change('7', '3000')]).toEqual([1000, 1000, 3000])
    expect(store.warnings).toEqual([expect.stringContaining('has a space around it')])
  },
)

test('no secret is handed to a snapshot', () => {
  const secret = 'listener.name.in.plain.sasl.jaas.config'
  const store = open({ [secret]: 'hunter2', 'log.retention.hours': 1 })
  store.store('broker', '1', new Map(Object.entries({ [secret]: 'hunter2', 'my.plugin.key': 'hunter2' })))
  expect(store.givenToData()).toEqual([['log.retention.hours', '1']])
  expect(JSON.stringify([store.dynamicToData(), store.warnings])).not.toContain('hunter2')
})

test.each([
  ['earliest', 'earliest'],
  ['by_duration:PT1H30M', { durationMs: 5_400_000 }],
  ['by_duration:p1dt0.5s', { durationMs: 86_400_500 }],
])('a share group that resets to %s starts at %j', (value, expected) => {
  expect(shareOffsetReset(value)).toEqual(expected)
})
