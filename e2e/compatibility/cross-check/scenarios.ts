import { expect, onTestFinished, test } from 'vitest'
import { uniqueName } from '../../support/kafka/index.ts'
import type { Driver } from './driver.ts'
import { GROUP_SCENARIOS } from './group-scenarios.ts'
import { LOG_SCENARIOS } from './log-scenarios.ts'
import { TRANSACTION_SCENARIOS } from './transaction-scenarios.ts'

/** Registers every scenario for one pairing of client and broker. */
export function testScenarios(connect: () => Driver | Promise<Driver>): void {
  for (const { name, run, expected } of [...LOG_SCENARIOS, ...GROUP_SCENARIOS, ...TRANSACTION_SCENARIOS]) {
    test(name, async () => {
      const client = await connect()
      onTestFinished(() => client.close())
      expect(await run(client, uniqueName('group'))).toEqual(expected)
    })
  }
}
