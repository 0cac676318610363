import { expect, test } from 'vitest'
import { pushSettings } from '../consumer/push/push-options.ts'
import { fileOffsetStore } from './file-store.ts'
import { memoryOffsetStore } from './memory-store.ts'
import { claimName } from './store-reader.ts'
import { zookeeperOffsetStore } from './zookeeper-store.ts'

const own = { open: () => ({ load: () => [], save() {} }) }
const file = fileOffsetStore({ directory: 'never-opened', instanceId: 'a' })
const memory = memoryOffsetStore()
const zookeeper = zookeeperOffsetStore({ connect: '127.0.0.1:2181' })
const mode = 'broadcast'
const byHand = { topics: undefined, partitions: [{ topic: 'orders', partition: 0 }] }
const deadLetters = { retry: { whenExhausted: 'dead-letter' } }
const settings = (options) => pushSettings({ groupId: 'g', topics: ['orders'], onRecord() {}, ...options })

test.each([
  ['a file in a group', { offsetStore: file }, `set mode: 'broadcast' or list "partitions"`],
  ['memory in a group from the end', { offsetStore: memory, startFrom: 'latest' }, 'would skip records'],
  ['nameless broadcast on an own store', { mode, offsetStore: own }, 'needs option "instanceId"'],
  ['nameless broadcast on ZooKeeper', { mode, offsetStore: zookeeper }, 'needs option "instanceId"'],
  ['a second name for a file', { mode, offsetStore: file, instanceId: 'b' }, '"instanceId" has no effect'],
  ['a name with partitions', { ...byHand, instanceId: 'b' }, '"instanceId" has no effect'],
  ['an unknown scope', { offsetStore: { ...own, scope: 'local' } }, '"offsetStore.scope" must be'],
  [
    'offsets from handlers by key',
    { offsetStore: own, autoCommit: false, ordering: 'key' },
    "ordering 'key'",
  ],
  [
    'offsets from unordered handlers',
    { offsetStore: own, autoCommit: false, ordering: 'none' },
    "ordering 'none'",
  ],
  [
    'offsets from handlers of replays',
    { offsetStore: own, autoCommit: false, ...deadLetters },
    'dead letters',
  ],
])('refuses %s', (_, options, fix) => {
  expect(() => settings(options)).toThrow(
    expect.objectContaining({ code: 'INVALID_OPTION', message: expect.stringContaining(fix) }),
  )
})

test.each([
  ['a file with partitions', { ...byHand, offsetStore: file }],
  ['memory in a group', { offsetStore: memory }],
  ['broadcast on a store of one instance', { mode, offsetStore: { ...own, scope: 'instance' } }],
  ['named broadcast on a shared store', { mode, offsetStore: zookeeper, instanceId: 'a' }],
  ['offsets from ordered handlers', { offsetStore: own, autoCommit: false }],
  ['manual commits to a built-in store', { mode, offsetStore: file, autoCommit: false, ordering: 'key' }],
])('accepts %s', (_, options) => {
  expect(settings(options).consumer.offsetStore).toBe(options.offsetStore)
})

test.each([
  ['cache', 'web-1', 'cache@web-1'],
  ['a@b', 'c', 'a@b@c'],
  ['a', 'b@c', 'a@b%40c'],
  ['a', 'eu/50%', 'a@eu%2F50%25'],
])('instance %s, %s is stored as %s', (groupId, instanceId, name) => {
  expect(claimName(memoryOffsetStore(), { groupId, mode, instanceId }).name).toBe(name)
})
