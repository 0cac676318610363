import { expect, test } from 'vitest'
import { resolveBrokerConfig } from './broker-config.ts'

test('a given value beats both defaults, and may be text', () => {
  const name = 'group.initial.rebalance.delay.ms'
  const configs = [
    resolveBrokerConfig({}, false, 1),
    resolveBrokerConfig({}, true, 1),
    resolveBrokerConfig({ [name]: ' 7' }, true, 1),
  ]
  expect(configs.map((config) => config[name])).toEqual([0, 3000, 7])
})

test('default replication factors shrink to fit the cluster', () => {
  const factors = [1, 2, 5].map(
    (nodes) => resolveBrokerConfig({}, true, nodes)['offsets.topic.replication.factor'],
  )
  expect(factors).toEqual([1, 2, 3])
})

test.each([
  [{ 'log.retention.hours': 2 }, 7_200_000],
  [{ 'log.retention.minutes': 1, 'log.retention.hours': 2 }, 60_000],
  [{ 'log.retention.ms': 5, 'log.retention.minutes': 1 }, 5],
  [{ 'log.retention.hours': -1 }, -1],
])('%j gives a retention of %i ms', (input, expected) => {
  expect(resolveBrokerConfig(input, true, 1)['log.retention.ms']).toBe(expected)
})
