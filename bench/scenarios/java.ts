// Kafka's own performance tools, for scale. Each runs once, on more records, since a JVM warms up slowly.
import { runJava } from '../../e2e/support/kafka/java.ts'
import type { Series, Stage } from '../harness/contest.ts'
import type { Amount } from '../programs/jobs/throughput.ts'

const JVM = { jit: 'full', heapMb: 512 } as const
const MORE_RECORDS = 3

async function once(stage: Stage, measure: () => Promise<number>): Promise<Series[]> {
  if (!stage.entrants.has('java')) return []
  try {
    const recordsPerSecond = await measure()
    if (!(recordsPerSecond > 0)) throw new Error('The tool printed no rate')
    return [{ entrant: 'java', samples: [{ recordsPerSecond }] }]
  } catch (error) {
    return [{ entrant: 'java', samples: [], error: (error as Error).message }]
  }
}

export function javaProducer(stage: Stage, { count, valueBytes }: Amount): Promise<Series[]> {
  return once(stage, async () => {
    const { brokers, topic } = await stage.broker.newTopic()
    const total = count * MORE_RECORDS
    const words = `--bootstrap-server ${brokers} --topic ${topic} --num-records ${total} --warmup-records ${count}
      --record-size ${valueBytes} --throughput -1 --command-property batch.size=262144 linger.ms=5`
    const { stdout } = await runJava('ProducerPerformance', words.split(/\s+/), JVM)
    await stage.broker.expectCount(topic, total)
    return Number(/steady state records sent, ([\d.]+) records\/sec/.exec(stdout)?.[1])
  })
}

export function javaConsumer(stage: Stage, { count, valueBytes }: Amount): Promise<Series[]> {
  return once(stage, async () => {
    const total = count * MORE_RECORDS
    const { brokers, topic } = await stage.broker.filledTopic({ count: total, valueBytes })
    const words = `--bootstrap-server ${brokers} --topic ${topic} --num-records ${total}`
    const { stdout } = await runJava('ConsumerPerformance', words.split(' '), JVM)
    const [names = [], values = []] = stdout.split('\n').map((line) => line.split(', '))
    const figure = (name: string): number => Number(values[names.indexOf(name)])
    if (figure('data.consumed.in.nMsg') !== total) throw new Error(`Expected ${total} records:\n${stdout}`)
    return figure('fetch.nMsg.sec')
  })
}
