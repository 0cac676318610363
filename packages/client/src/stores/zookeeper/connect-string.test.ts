import { expect, test } from 'vitest'
import { parseConnectString } from './connect-string.ts'

test.each([
  ['zk', ['zk:2181'], ''],
  [' a:1, b.example:2/ ', ['a:1', 'b.example:2'], ''],
  ['a:1,b/kafka/eu/', ['a:1', 'b:2181'], '/kafka/eu'],
])('parses %j', (connect, servers, chroot) => {
  expect(parseConnectString(connect)).toEqual({ servers, chroot })
})

test.each(['/kafka', 'a:0', 'a:70000', 'a:1,', 'zk://a:1', 'a:1//x', 'a:1/..', 'me:secret@a:1'])(
  'refuses %j',
  (connect) => {
    expect(() => parseConnectString(connect)).toThrow(/^zookeeperOffsetStore: option "connect" (?!.*secret)/)
  },
)
