// Usage: pnpm queue kafka|mock
import { startMockCluster } from '@tidemark/mock-broker'
import { startKafka } from '../../support/kafka/cluster.ts'
import { runTrial, type Tally } from './trial.ts'

const SIZE = { rounds: 16, recordsARound: 2000 }

async function onKafka(): Promise<Tally> {
  const kafka = await startKafka({ nodes: 3, config: { 'min.insync.replicas': 2 } })
  const trial = runTrial({ ...SIZE, brokers: kafka.brokers, depose: (leader) => kafka.node(leader).kill() })
  return trial.finally(() => kafka.close())
}

async function onMock(): Promise<Tally> {
  const mock = await startMockCluster({ nodes: 3 })
  const trial = runTrial({ ...SIZE, brokers: mock.brokers, depose: (leader) => mock.node(leader).stop() })
  return trial.finally(() => mock.close())
}

const [broker, ...others] = process.argv.slice(2)
if ((broker !== 'kafka' && broker !== 'mock') || others.length > 0) {
  console.error('Usage: pnpm queue kafka|mock')
  process.exit(2)
}
const tally = await (broker === 'kafka' ? onKafka() : onMock())
console.log(tally)
process.exitCode = tally.lost.length + tally.problems.length === 0 && tally.deadLetters > 0 ? 0 : 1
