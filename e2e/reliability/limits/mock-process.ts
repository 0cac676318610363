// A mock with default limits but for those in its argument. It reports its memory for each line of input.
import { createInterface } from 'node:readline'
import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { liveMib, peakRssMib, report } from './report.ts'

const warnings: string[] = []
const keep = (_fields: object, message: string): void => void warnings.push(message)
const cluster = await startMockCluster({
  topics: { t: 1 },
  control: true,
  config: JSON.parse(process.argv[2] ?? '{}'),
  logger: { ...silentLogger, warn: keep, error: keep },
})
report({ broker: cluster.brokers[0], controlUrl: cluster.controlUrl })
for await (const _ of createInterface({ input: process.stdin }))
  report({ liveMib: await liveMib(), peakRssMib: peakRssMib(), warnings: warnings.splice(0).join('\n') })
await cluster.close()
