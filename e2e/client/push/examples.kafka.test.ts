import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { describeKafka, kafkaBrokers } from '../../support/kafka/index.ts'

const root = fileURLToPath(new URL('../../..', import.meta.url))

function examples(brokers) {
  async function run(name) {
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ['--import', 'tsx', `examples/${name}.ts`],
      {
        cwd: root,
        env: { ...process.env, BROKERS: brokers() },
        timeout: 100_000,
      },
    )
    expect(stderr).not.toMatch(/warning/i)
    return stdout.trim().split('\n')
  }

  test('the queue gives each job to one worker, and both work', async () => {
    const lines = await run('queue')
    expect(lines.map((line) => Number(line.at(-1))).sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7])
    expect(new Set(lines.map((line) => line.split(' ')[0]))).toEqual(new Set(['ann', 'bob']))
  })

  test('each subscriber sees what its filter accepts', async () => {
    expect((await run('publish-subscribe')).sort()).toEqual([
      'audit sees order paid',
      'audit sees order placed',
      'audit sees order refunded',
      'shipping sees order paid',
    ])
  })

  test('the exchange copies by pattern and refuses what it cannot route', async () => {
    expect((await run('exchange')).sort()).toEqual([
      'europe gets order.eu.paid',
      'europe gets order.eu.refunded',
      'order.us.paid is UNROUTABLE',
      'refunds gets order.eu.refunded',
      'refunds gets order.us.refunded',
    ])
  })

  test('SQLite counts each deposit once across a failure', async () => {
    expect(await run('sqlite-offsets')).toEqual(['stopped with a balance of 7', 'resumed to a balance of 31'])
  })

  test('each commit style repeats or loses what the docs say', async () => {
    expect(await run('commit-styles')).toEqual([
      'auto: repeated [0,1,2,3,4,5], lost []',
      'sync-each-record: repeated [5], lost []',
      'sync-each-poll: repeated [4,5], lost []',
      expect.stringMatching(/^async-each-poll: repeated \[(0,1,2,3,)?4,5\], lost \[\]$/),
      'at-most-once: repeated [], lost [6,7]',
    ])
  })
}

describe('examples (embedded mock)', () => examples(() => ''))
describeKafka('examples (Kafka)', () => examples(() => kafkaBrokers().join(',')))
