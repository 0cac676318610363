import { startBenchKafka } from '../harness/broker.ts'
import { type Contestant, contest, type Series, type Stage } from '../harness/contest.ts'
import type { Scenario } from './scenario.ts'

/** The JVM has the flags that start it fastest, and its shutdown is a kill. */
function onNewKafka(stage: Stage): Promise<Series[]> {
  const run: Contestant['run'] = async (worker) => {
    const startedAt = performance.now()
    const kafka = await startBenchKafka({ jit: 'fast-start' })
    await worker.run({ kind: 'cycle', brokers: kafka.brokers }).finally(() => kafka.close())
    return { ms: performance.now() - startedAt }
  }
  return contest(stage, [{ entrant: 'tidemark', run }], { cold: true })
}

async function onNewMock(stage: Stage): Promise<Series[]> {
  const run: Contestant['run'] = (worker) => worker.run({ kind: 'cycle' })
  return [
    ...(await contest(stage, [{ entrant: 'tidemark', run }], { rounds: 3 * stage.rounds })),
    ...(await contest(stage, [{ entrant: 'tidemark', variant: 'first in a process', run }], { cold: true })),
  ]
}

export const newClusterScenario: Scenario = {
  id: 'new-cluster',
  title: 'Start a cluster, produce, join, consume, commit and close',
  columns: ['ms'],
  run: (stage) => (stage.broker.name === 'mock' ? onNewMock(stage) : onNewKafka(stage)),
}
