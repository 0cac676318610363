import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { describeJava } from '../../support/kafka/index.ts'
import { runTrial } from './trial.ts'
import { TOPIC } from './workload.ts'

describeJava('eight members and a Java one on one partition of the mock', () => {
  test('handle or dead-letter every record through SIGKILLs and a leader move', {
    timeout: 300_000,
  }, async () => {
    await using mock = await startMockCluster({ nodes: 3, logger: silentLogger })
    const tally = await runTrial({
      brokers: mock.brokers,
      rounds: 3,
      recordsARound: 400,
      depose: (leader) => mock.moveLeader(TOPIC, 0, 1 + (leader % 3)),
    })
    expect(tally).toMatchObject({ lost: [], problems: [], leaders: { length: 2 } })
    expect(tally.deadLetters).toBeGreaterThan(0)
  })
})
