import { startPostgres } from '../../e2e/support/postgres.ts'
import { type Contestant, contest } from '../harness/contest.ts'
import { keyedTopic } from './response-time.ts'
import type { Scenario } from './scenario.ts'

const WORK = '2,000 records of 200 keys in one partition, with a 10 ms handler'

export const concurrencyScenarios: Scenario[] = [
  {
    id: 'once-kafka',
    title: `Exactly once to Kafka: ${WORK}`,
    columns: ['ms'],
    async run(stage) {
      const job = { ...(await keyedTopic(stage, 2000)), output: (await stage.broker.newTopic(1)).topic }
      const ours: Contestant = {
        entrant: 'tidemark',
        run: (worker) => worker.run({ kind: 'onceToKafka', ...job }),
      }
      const theirs: Contestant = {
        entrant: 'kafkajs',
        run: (worker) => worker.run({ kind: 'onceWithKafkajs', ...job }),
      }
      // kafkajs sleeps through nearly all of its 20 seconds, so it runs once.
      return [
        ...(await contest(stage, [ours])),
        ...(await contest(stage, [theirs], { cold: true, rounds: 1 })),
      ]
    },
  },
  {
    id: 'once-postgres',
    title: `Exactly once to PostgreSQL: ${WORK}`,
    columns: ['ms'],
    async run(stage) {
      const job = await keyedTopic(stage, 2000)
      const { url, close } = await startPostgres()
      const contestant = (variant?: string): Contestant => ({
        entrant: 'tidemark',
        variant,
        run: (worker) => worker.run({ kind: 'toPostgres', ...job, url, once: variant === undefined }),
      })
      return contest(stage, [contestant(), contestant('at least once')]).finally(close)
    },
  },
  {
    id: 'workers',
    title: '500 records with a handler that hashes, in two workers',
    columns: ['ms'],
    async run(stage) {
      const job = await keyedTopic(stage, 500)
      const contestant = (workers: number, variant?: string): Contestant => ({
        entrant: 'tidemark',
        variant,
        run: (worker) => worker.run({ kind: 'inWorkers', ...job, workers }),
      })
      return contest(stage, [contestant(2), contestant(1, 'one worker')])
    },
  },
]
