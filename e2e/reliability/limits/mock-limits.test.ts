// Each limit of docs/limits.md that a peer can reach, against one mock under a heap cap and a time limit.
import { once } from 'node:events'
import { request } from 'node:http'
import { connect } from 'node:net'
import { fileURLToPath } from 'node:url'
import {
  type Address,
  apis,
  Connection,
  encodeBatch,
  encodeRequest,
  errorName,
  parseBrokers,
} from '@tidemark/shared'
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { batchOfHeaders, expandingBatch } from './bombs.ts'
import { CappedProcess } from './capped-process.ts'

const PROGRAM = fileURLToPath(new URL('./mock-process.ts', import.meta.url))
const MIB = 1024 * 1024
// At their defaults these two need more files and memory than a test may take.
const LOWERED = { 'max.connections': 50, 'tidemark.max.log.bytes': 20 * MIB }
let mock: CappedProcess
let address: Address
let controlUrl: string
let bystander: Connection

beforeAll(async () => {
  mock = new CappedProcess(['--import=tsx', PROGRAM, JSON.stringify(LOWERED)], 240_000)
  const started = await mock.next()
  address = parseBrokers(started.broker)[0]
  controlUrl = started.controlUrl
  bystander = new Connection(address)
})
afterAll(() => mock.kill())

afterEach(async () => {
  await bystander.request(apis.ListGroups, {})
  const { liveMib, peakRssMib } = await measure()
  expect(liveMib).toBeLessThan(80)
  expect(peakRssMib).toBeLessThan(750)
})

function measure() {
  mock.tell('measure')
  return mock.next()
}

function ask(api, body, options) {
  const connection = new Connection(address)
  return connection.request(api, body, options).finally(() => connection.close())
}

async function open() {
  const socket = connect(address).on('error', () => {})
  onTestFinished(() => socket.destroy())
  await once(socket, 'connect')
  return socket
}

const closed = (socket) => new Promise((resolve) => socket.resume().once('close', resolve))

async function whyDropped(bytes) {
  const socket = await open()
  socket.write(bytes)
  await closed(socket)
  return (await measure()).warnings
}

const frameOf = (api, version, body) =>
  Buffer.concat(encodeRequest(api, { version, correlationId: 1, clientId: 'c' }, body))

async function produce(records) {
  const topicData = [{ name: 't', partitionData: [{ index: 0, records }] }]
  const { responses } = await ask(
    apis.Produce,
    { acks: -1, transactionalId: null, topicData },
    { version: 11 },
  )
  const { errorCode, errorMessage } = responses[0].partitionResponses[0]
  return `${errorName(errorCode)}: ${errorMessage}`
}

const batchOf = (bytes) => encodeBatch([{ value: Buffer.alloc(bytes), timestampMs: 0 }]).bytes

test('a request of 2 GiB is refused by its size alone', async () => {
  expect(await whyDropped(Buffer.from('7fffffff', 'hex'))).toContain('the limit is 104857600')
})

test('an array is refused by its count, whether or not its items follow', async () => {
  const frame = frameOf(apis.DescribeGroups, 5, { groups: Array(1_000_001).fill('') })
  expect(await whyDropped(frame)).toContain('limit of 1000000 array items')
  const lying = frameOf(apis.DescribeGroups, 0, { groups: [] })
  lying.writeInt32BE(2 ** 31 - 1, lying.length - 4)
  expect(await whyDropped(lying)).toContain('2147483647 items cannot fit')
})

test('a batch is refused for its size, its decompressed size or its headers', async () => {
  expect(await produce(batchOf(2 * MIB))).toMatch(/^MESSAGE_TOO_LARGE/)
  expect(await produce(expandingBatch())).toContain('expands past the limit of 268435456 bytes')
  expect(await produce(batchOfHeaders())).toMatch(/^INVALID_RECORD.*5000000 headers, and the limit is 100000/)
})

test('two billion partitions are refused', async () => {
  const topics = [{ name: 'huge', numPartitions: 2_000_000_000, replicationFactor: 1 }]
  const created = await ask(apis.CreateTopics, { topics })
  const grown = await ask(apis.CreatePartitions, {
    topics: [{ name: 't', count: 2_000_000_000, assignments: null }],
  })
  const codes = [created.topics[0], grown.results[0]].map(({ errorCode }) => errorName(errorCode))
  expect(codes).toEqual(['POLICY_VIOLATION', 'POLICY_VIOLATION'])
})

test('a request that asks the same question over and over is refused', async () => {
  const many = (item) => Array(50_000).fill(item)
  const resources = many({ resourceType: 4, resourceName: '1', configurationKeys: null })
  const answers = [
    (await ask(apis.DescribeConfigs, { resources })).results,
    (await ask(apis.DescribeGroups, { groups: many('g') })).groups,
    (await ask(apis.ConsumerGroupDescribe, { groupIds: many('g') })).groups,
    (await ask(apis.OffsetFetch, { groups: many({ groupId: 'g', topics: null }) })).groups,
  ]
  expect(answers.map(([{ errorCode }]) => errorName(errorCode))).toEqual(Array(4).fill('INVALID_REQUEST'))
})

test('the journal does not keep every name that it was sent', async () => {
  const groups = Array.from({ length: 200 }, (_, index) => `${index}`.padEnd(30_000))
  const before = await measure()
  for (let count = 0; count < 12; count++) await ask(apis.DescribeGroups, { groups }, { version: 5 })
  expect((await measure()).liveMib - before.liveMib).toBeLessThan(40)
})

test('a name that could not be written back reaches no listing', async () => {
  const topics = [{ name: 't', partitions: [{ partitionIndex: 0, committedOffset: 0n }] }]
  const commit = frameOf(apis.OffsetCommit, 8, {
    groupId: 'x'.repeat(20_000),
    generationIdOrMemberEpoch: -1,
    topics,
  })
  const at = commit.indexOf('xxxx')
  expect(await whyDropped(commit.fill(0xff, at, at + 20_000))).toContain('a long string is not UTF-8')
})

test('the longest client id still gets a member id', async () => {
  const connection = new Connection(address, { clientId: 'x'.repeat(32_767) })
  onTestFinished(() => connection.close())
  await connection.request(apis.FindCoordinator, { key: 'long' }, { version: 1 })
  const join = { groupId: 'long', sessionTimeoutMs: 6000, protocolType: 'p', protocols: [{ name: 'a' }] }
  const { errorCode } = await connection.request(apis.JoinGroup, join, { version: 5 })
  expect(errorName(errorCode)).toBe('MEMBER_ID_REQUIRED')
})

test('a client that sends and never reads is stalled, and holds next to nothing', async () => {
  expect(await produce(batchOf(1_000_000))).toMatch(/^NONE/)
  const before = await measure()
  const topics = [{ topic: 't', partitions: [{ partitionMaxBytes: 2 * MIB }] }]
  const requests = Buffer.concat(Array(1000).fill(frameOf(apis.Fetch, 12, { maxBytes: 2 * MIB, topics })))
  const socket = (await open()).pause()
  // Some 50 MB of requests for 600 GB of responses. The bystander's round trips let the mock read what it will.
  for (let round = 0; round < 600; round++) {
    socket.write(requests)
    await bystander.request(apis.ListGroups, {})
  }
  expect(socket.writableLength).toBeGreaterThan(20 * MIB)
  expect((await measure()).liveMib - before.liveMib).toBeLessThan(5)
})

test('a full mock refuses records', async () => {
  const outcomes = []
  for (let count = 0; count < 22; count++) outcomes.push(await produce(batchOf(1_000_000)))
  expect(outcomes[0]).toMatch(/^NONE/)
  expect(outcomes.at(-1)).toMatch(/^POLICY_VIOLATION.*tidemark.max.log.bytes/)
})

test('the control port refuses a body past its limit', async () => {
  const sending = request(`${controlUrl}/v1/topics/t/records`, { method: 'POST' }).on('error', () => {})
  onTestFinished(() => sending.destroy())
  sending.write(Buffer.alloc(65 * MIB, ' '))
  const [response] = await once(sending, 'response')
  expect(response.statusCode).toBe(413)
})

test('a connection past the limit is closed', async () => {
  for (let count = 0; count < LOWERED['max.connections']; count++) await open()
  await closed(await open())
  expect((await measure()).warnings).toContain('"max.connections" is 50')
})
