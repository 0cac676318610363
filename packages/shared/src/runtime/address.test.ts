import { expect, test } from 'vitest'
import { formatAddress, parseBrokers } from './address.ts'

test('reads lists, listener prefixes and IPv6 addresses', () => {
  expect(parseBrokers(['a:1, PLAINTEXT://b:2,', '[::1]:3']).map(formatAddress)).toEqual([
    'a:1',
    'b:2',
    '[::1]:3',
  ])
})

test.each(['ann:hunter2@kafka:9092', 'ann:hunter,2@kafka:9092', 'a:1,ann:hunter2@kafka:9092'])(
  'refuses %s without showing the password',
  (brokers) => {
    expect(() => parseBrokers(brokers)).toThrow('Option "brokers": "…@kafka:9092" is not host:port')
  },
)
