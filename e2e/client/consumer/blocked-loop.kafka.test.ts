import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { createClient } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { build } from 'esbuild'
import { describe, expect, test } from 'vitest'
import { plainProgram } from '../../reliability/limits/plain-program.ts'
import { describeWithOpenssl, selfSigned } from '../../support/certificates.ts'
import { eventually } from '../../support/eventually.ts'
import { describeKafka, kafkaBrokers, SHORT_TIMERS, uniqueName } from '../../support/kafka/index.ts'

const SOURCE = new URL('./blocking-process.ts', import.meta.url)
const PLAIN = plainProgram(SOURCE)
const SESSION_MS = 2000
const PROTOCOLS = ['classic', 'consumer']
const RAN_ONCE = ['handling first', 'handling last']

/** Runs a member that blocks for three sessions, and gives the lines that it printed. */
async function block({
  brokers,
  tls,
  sasl,
  token,
  meanwhile,
  program = PLAIN,
  sessionTimeoutMs = SESSION_MS,
  ...more
}) {
  const login = token === undefined ? sasl : { mechanism: 'OAUTHBEARER', token: () => token }
  await using client = createClient({ brokers, tls, sasl: login, logger: silentLogger })
  const topic = uniqueName('topic')
  await client.admin.createTopics([{ topic, partitions: 1 }])
  await client.producer().sendMany(['first', 'last'].map((value) => ({ topic, value })))
  const member = { groupId: uniqueName('group'), topics: [topic], sessionTimeoutMs, protocol: more.protocol }
  const settings = { brokers, tls, sasl, token, blockMs: 3 * sessionTimeoutMs, ...member, ...more }
  const child = spawn(process.execPath, [program, JSON.stringify(settings)], {
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 90_000,
  })
  let output = ''
  child.stdout.on('data', (chunk) => {
    output += chunk
  })
  const exited = once(child, 'close')
  await Promise.race([once(child.stdout, 'data'), exited])
  await meanwhile?.(client, member, () => output)
  expect(await exited).toEqual([0, null])
  return output.trim().split('\n')
}

function mock(options = {}) {
  const config = {
    'default.replication.factor': options.nodes ?? 1,
    'group.min.session.timeout.ms': SESSION_MS,
    'group.consumer.session.timeout.ms': SESSION_MS,
    'group.consumer.heartbeat.interval.ms': 300,
  }
  return startMockCluster({ logger: silentLogger, config, ...options })
}

describe.concurrent('a handler that blocks the event loop', () => {
  test.each(PROTOCOLS)('keeps its partition while other members come and go: %s', async (protocol) => {
    await using cluster = await mock({ nodes: 2 })
    async function meanwhile(client, member) {
      const group = cluster.group(member.groupId)
      for (const node of [1, 2]) await group.moveCoordinator(node)
      await cluster.createTopic('other', 1)
      const rival = { ...member, topics: ['other'], onRecord() {} }
      for (let round = 0; round < (protocol === 'classic' ? 1 : 3); round++)
        await (await client.pushConsumer(rival)).close()
    }
    expect(await block({ brokers: cluster.brokers, protocol, meanwhile })).toEqual(RAN_ONCE)
  })

  test.each(PROTOCOLS)('leaves its group at maxPollIntervalMs, and joins again: %s', async (protocol) => {
    await using cluster = await mock()
    async function meanwhile(client, { groupId }, printed) {
      await eventually(async () =>
        expect(await client.admin.describeGroups([groupId])).toMatchObject([{ members: [] }]),
      )
      expect(printed()).toBe('handling first\n')
    }
    expect(await block({ brokers: cluster.brokers, protocol, maxPollIntervalMs: 3000, meanwhile })).toEqual([
      'handling first',
      expect.stringContaining('lost: The event loop was blocked for 3000 ms'),
      ...RAN_ONCE,
    ])
  })

  test('runs once in a minified bundle with no file beside it', async ({ onTestFinished }) => {
    const folder = mkdtempSync(join(tmpdir(), 'tidemark-bundle-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const program = join(folder, 'member.mjs')
    const options = { bundle: true, minify: true, platform: 'node', format: 'esm', tsconfigRaw: {} }
    await build({ ...options, entryPoints: [fileURLToPath(SOURCE)], outfile: program })
    await using cluster = await mock()
    expect(await block({ brokers: cluster.brokers, program })).toEqual(RAN_ONCE)
  })

  describeWithOpenssl('over TLS', () => {
    test.each([
      { protocol: 'classic', sasl: { mechanism: 'SCRAM-SHA-256', username: 'ann', password: 'secret' } },
      { protocol: 'consumer', token: 'good' },
    ])('runs once: $protocol', async (options) => {
      const server = await selfSigned('server')
      await using cluster = await mock({ tls: server, sasl: { users: { ann: 'secret' }, tokens: ['good'] } })
      expect(await block({ brokers: cluster.brokers, tls: { ca: `${server.cert}` }, ...options })).toEqual(
        RAN_ONCE,
      )
    })
  })

  describeKafka('on Kafka', () => {
    test.each([
      ['classic', SESSION_MS],
      ['consumer', SHORT_TIMERS['group.consumer.session.timeout.ms']],
    ])('runs once: %s', async (protocol, sessionTimeoutMs) => {
      expect(await block({ brokers: kafkaBrokers(), protocol, sessionTimeoutMs })).toEqual(RAN_ONCE)
    })
  })
})
