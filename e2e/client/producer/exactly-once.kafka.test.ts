import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { clientFor, newTopic } from '../../support/clients.ts'
import { describeKafka, kafkaBrokers, uniqueName } from '../../support/kafka/index.ts'
import { readValues } from './testing/read-back.ts'

const PIPELINE = fileURLToPath(new URL('./testing/pipeline.ts', import.meta.url))
const ROOT = fileURLToPath(new URL('../../..', import.meta.url))
const KILLS = 20
const RECORDS_A_LIFE = 60

describeKafka('consume, transform, produce', () => {
  test(`a pipeline that is killed ${KILLS} times yields each output exactly once`, {
    timeout: 300_000,
  }, async () => {
    const brokers = kafkaBrokers()
    const client = clientFor(brokers)
    const [input, output, id] = [await newTopic(client, 3), await newTopic(client, 2), uniqueName('pipeline')]
    const producer = client.producer()
    const values: string[] = []
    function start() {
      const child = spawn(
        process.execPath,
        ['--import', 'tsx', PIPELINE, brokers.join(), input, output, id],
        {
          cwd: ROOT,
          stdio: ['pipe', 'pipe', 'inherit'],
        },
      )
      onTestFinished(() => void child.kill('SIGKILL'))
      return child
    }

    for (let life = 0; life < KILLS; life++) {
      // Each life gets new input, so it has work left however far the last one got.
      const fresh = Array.from({ length: RECORDS_A_LIFE }, (_, index) => `${life}-${index}`)
      values.push(...fresh)
      await producer.sendMany(fresh.map((value) => ({ topic: input, key: value, value })))
      const child = start()
      let stepsLeft = 1 + (life % 10)
      createInterface(child.stdout).on('line', () => --stepsLeft === 0 && child.kill('SIGKILL'))
      expect(await once(child, 'exit')).toEqual([null, 'SIGKILL'])
    }
    start().stdout.resume()
    const done = async () =>
      (await client.admin.committed(id)).reduce((sum, { nextOffset }) => sum + Number(nextOffset), 0)
    await expect.poll(done, { timeout: 120_000 }).toBe(values.length)

    expect((await readValues(brokers, output)).sort()).toEqual(values.sort())
    const everything = await client.pullConsumer({
      groupId: uniqueName('all'),
      topics: [output],
      isolation: 'read_uncommitted',
    })
    // Some kills must have left aborted output behind, or the test showed nothing.
    let seen = 0
    const count = async () => {
      seen += (await everything.poll({ timeoutMs: 200, maxRecords: 10_000 })).length
      return seen
    }
    await expect.poll(count, { timeout: 30_000 }).toBeGreaterThan(values.length + 10)
  })
})
