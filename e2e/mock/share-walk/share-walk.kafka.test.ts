import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../../../packages/shared/src/testing/fuzzing.ts'
import { describeKafka, kafkaBrokers, uniqueName } from '../../support/kafka/index.ts'
import { shareWalk } from './share-walk.ts'

const SEEDS = Array.from({ length: 2 * FUZZ_FACTOR }, (_, index) => index + 1)

describeKafka('random fetches and acknowledgements of a share group', () => {
  test.concurrent.each(SEEDS)('get the same answers from the mock as from Kafka (seed %i)', async (seed) => {
    await using mock = await startMockCluster({ logger: silentLogger })
    const walk = { prefix: uniqueName('walk'), seed, steps: 120 }
    const expected = await shareWalk({ ...walk, brokers: kafkaBrokers() })

    expect(expected.join()).toContain('#2')
    const actual = await shareWalk({ ...walk, brokers: mock.brokers })
    // After the first difference the two walks part, so the rest says nothing.
    for (const [index, answer] of expected.entries()) expect(actual[index], `answer ${index}`).toBe(answer)
  })
})
