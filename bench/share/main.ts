// README.md beside this file has the method.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { cpus } from 'node:os'
import { fileURLToPath } from 'node:url'
import { createClient, totalLag } from '@tidemark/client'
import { plainProgram } from '../../e2e/reliability/limits/plain-program.ts'
import { startKafka } from '../../e2e/support/kafka/cluster.ts'
import { spawnJava } from '../../e2e/support/kafka/java.ts'
import type { Job } from './member.ts'

const ROUNDS = 5

interface Contestant {
  name: string
  count: number
  /** Resolves with the seconds. */
  run(place: Pick<Job, 'brokers' | 'topic' | 'groupId' | 'count'>): Promise<number>
}

const kafka = await startKafka({
  jit: 'full',
  heapMb: 1024,
  config: {
    'group.initial.rebalance.delay.ms': 0,
    'group.share.min.heartbeat.interval.ms': 500,
    'group.share.heartbeat.interval.ms': 500,
    'group.share.assignment.interval.ms': 0,
  },
})
const brokers = kafka.brokers.join()
const client = createClient({ brokers })
const node = fork(plainProgram(new URL('member.ts', import.meta.url)), { execArgv: [] })
const java = await spawnJava(fileURLToPath(new URL('JavaMember.java', import.meta.url)), [], {
  jit: 'full',
  heapMb: 512,
})
const nodeEnded = once(node, 'exit').then(([code]) => new Error(`The Node member ended with ${code}`))
let groups = 0

function tidemark(
  name: string,
  count: number,
  job: Pick<Job, 'kind' | 'handlerMs' | 'concurrency'>,
): Contestant {
  async function run(place: object): Promise<number> {
    node.send({ ...place, ...job })
    const answer = await Promise.race([once(node, 'message'), nodeEnded])
    if (answer instanceof Error) throw answer
    return answer[0]
  }
  return { name, count, run }
}

function javaWith(maxPollRecords: number, count: number): Contestant {
  return {
    name: `Java, max.poll.records=${maxPollRecords}`,
    count,
    async run({ topic, groupId }): Promise<number> {
      java.lines.length = 0
      java.stdin.write(`${brokers} ${topic} ${groupId} ${count} ${maxPollRecords}\n`)
      return Number((await java.waitForLine(/^seconds /)).split(' ')[1])
    },
  }
}

async function fill(count: number): Promise<void> {
  const topic = `records-${count}`
  await client.admin.createTopics([{ topic, partitions: 1 }])
  const producer = client.producer({ maxBatchBytes: 16 * 1024, compression: 'none' })
  const value = Buffer.alloc(100, 'x')
  for (let sent = 0; sent < count; sent += 10_000)
    await producer.sendMany(Array(Math.min(10_000, count - sent)).fill({ topic, value }))
}

async function measure({ name, count, run }: Contestant): Promise<number> {
  const groupId = `group-${groups++}`
  await client.admin.alterConfigs(
    { group: groupId },
    { 'share.auto.offset.reset': 'earliest', 'share.isolation.level': 'read_committed' },
  )
  const seconds = await run({ brokers, topic: `records-${count}`, groupId, count })
  const { remaining, partitions, unknownPartitions } = totalLag(await client.admin.lag(groupId))
  if (remaining !== 0n || partitions !== 1 || unknownPartitions > 0)
    throw new Error(`${name} has left ${remaining} records unacknowledged`)
  return count / seconds
}

/** Prints each contestant's rates, and whether the first is `target` times as fast as the fastest other. */
async function contest(title: string, target: number, contestants: Contestant[]): Promise<boolean> {
  for (const count of new Set(contestants.map((each) => each.count))) await fill(count)
  const lanes = contestants.map((contestant) => ({ contestant, rates: [] as number[] }))
  for (let round = 0; round <= ROUNDS; round++) {
    const first = round % lanes.length
    for (const { contestant, rates } of [...lanes.slice(first), ...lanes.slice(0, first)]) {
      const rate = await measure(contestant)
      console.error(`Round ${round}, ${contestant.name}: ${Math.round(rate)}`)
      if (round > 0) rates.push(Math.round(rate))
    }
  }
  console.log(title)
  const [ours = 0, ...others] = lanes.map(({ contestant, rates }) => {
    const median = rates.sort((a, b) => a - b)[ROUNDS >> 1] as number
    console.log(`  ${contestant.name}: ${median} records a second (${rates[0]} to ${rates.at(-1)})`)
    return median
  })
  const ratio = ours / Math.max(...others)
  console.log(`  Ratio ${ratio.toFixed(2)}, target ${target}: ${ratio >= target ? 'met' : 'missed'}`)
  return ratio >= target
}

try {
  console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`)
  const trivial = await contest('A trivial handler', 1, [
    tidemark('Tidemark', 300_000, { kind: 'share', handlerMs: 0 }),
    javaWith(500, 300_000),
    javaWith(2000, 300_000),
  ])
  const waiting = await contest('A handler that waits 10 ms', 50, [
    tidemark('Tidemark, concurrency 128', 20_000, { kind: 'share', handlerMs: 10, concurrency: 128 }),
    tidemark('A serial consumer', 200, { kind: 'serial', handlerMs: 10 }),
  ])
  process.exitCode = trivial && waiting ? 0 : 1
} finally {
  node.kill()
  await Promise.all([java.stop(), client.close()])
  await kafka.close()
}
