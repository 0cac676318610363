import { expect, test } from 'vitest'
import { formatAddress, parseBrokers } from './address.ts'

test('reads lists, listener prefixes and IPv6 addresses', () => {
  const addresses = parseBrokers(['a:1, PLAINTEXT://b:2,', '[::1]:3'])
  expect(addresses).toEqual([
    { host: 'a', port: 1 },
    { host: 'b', port: 2 },
    { host: '::1', port: 3 },
  ])
  expect(addresses.map(formatAddress)).toEqual(['a:1', 'b:2', '[::1]:3'])
})

test.each([
  ['localhost', '"localhost" is not host:port'],
  ['a:70000', 'from 1 to 65535'],
  ['kafka://user:hunter2@a:1', '"…@a:1"'],
])('refuses %s', (brokers, problem) => {
  expect(() => parseBrokers(brokers)).toThrow(problem)
})

test.each(['ann:hunter2@kafka:9092', 'ann:hunter,2@kafka:9092', 'a:1,ann:hunter2@kafka:9092'])(
  'refuses %s without showing the password',
  (brokers) => {
    expect(() => parseBrokers(brokers)).toThrow('Option "brokers": "…@kafka:9092" is not host:port')
  },
)
