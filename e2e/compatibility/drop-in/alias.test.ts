// These run the built packages, through the alias in nest/package.json.
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { startMockCluster } from '@tidemark/mock-broker'
import { expect, test } from 'vitest'

const cwd = fileURLToPath(new URL('./nest', import.meta.url))

async function node(words, env = {}) {
  const options = { cwd, env: { ...process.env, ...env }, timeout: 50_000 }
  return (await promisify(execFile)(process.execPath, words, options)).stdout.trim()
}

test('require, named imports and the default import give the same classes', async () => {
  const program = `
    import { createRequire } from 'node:module'
    import whole, { Kafka, KafkaJSError } from 'kafkajs'
    const require = createRequire(process.cwd() + '/')
    const required = require('kafkajs')
    const compiled = required.__esModule ? required.default : required
    const same = [whole, required, compiled].map((each) => each.Kafka === Kafka && each.KafkaJSError === KafkaJSError)
    console.log(require('kafkajs/package.json').name, typeof Kafka, ...same)`
  expect(await node(['--input-type=module', '--eval', program])).toBe(
    '@tidemark/kafkajs function true true true',
  )
})

test('a NestJS microservice answers requests, takes events, and exits by itself', async () => {
  await using cluster = await startMockCluster({ topics: { sum: 3, 'sum.reply': 3 } })
  const output = await node(['--import', 'tsx', 'main.ts'], { BROKERS: cluster.brokers.join(',') })

  expect(output.split('\n').map((line) => JSON.parse(line))).toEqual([
    {
      library: '@tidemark/kafkajs',
      sum: { total: 6 },
      refusal: { status: 'error', message: 'nothing to add' },
      orders: ['a', 'b', 'c'],
    },
  ])
  expect(cluster.group('shop-server').committed('ordered', 0)).toBe(3n)
})
