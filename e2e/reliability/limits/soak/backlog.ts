import { randomBytes } from 'node:crypto'
import { type MockCluster, startMockCluster } from '@tidemark/mock-broker'
import type { Compression } from '@tidemark/shared'
import type { BacklogReport, BacklogSettings } from './backlog-process.ts'
import { launch } from './launch.ts'

const PARTITIONS = 50
const RECORDS = 500_000
const VALUE_BYTES = 1000
/** What resident memory may exceed the budget by: Node itself, its young heap, and garbage awaiting collection. */
const OVERHEAD_MIB = 200

const CASES = [
  { compression: 'none', consumer: 'push', budgetMib: 16 },
  { compression: 'none', consumer: 'push', budgetMib: 64 },
  { compression: 'none', consumer: 'pull', budgetMib: 16 },
  { compression: 'gzip', consumer: 'push', budgetMib: 16 },
  { compression: 'gzip', consumer: 'pull', budgetMib: 16 },
  { compression: 'zstd', consumer: 'push', budgetMib: 16 },
] as const

/** Batches of 1 MB. Compressed ones shrink a hundredfold, so the whole backlog would fit in the budget as fetched. */
async function fill(cluster: MockCluster, compression: Compression): Promise<void> {
  await cluster.createTopic(compression, PARTITIONS)
  for (let first = 0; first < RECORDS; first += 1000) {
    const partition = (first / 1000) % PARTITIONS
    const records = Array.from({ length: 1000 }, (_, index) => ({
      partition,
      key: String(index % 100),
      value: compression === 'none' ? randomBytes(VALUE_BYTES) : Buffer.alloc(VALUE_BYTES, 'x'),
    }))
    await cluster.append(compression, records, { compression, recordsPerBatch: 1000 })
  }
}

/** Returns the problems found. */
export async function backlog(): Promise<string[]> {
  await using cluster = await startMockCluster({ nodes: 3 })
  const rows = []
  for (const { compression, ...rest } of CASES) {
    if (!cluster.topics().includes(compression)) await fill(cluster, compression)
    const settings: BacklogSettings = {
      brokers: cluster.brokers,
      topic: compression,
      records: RECORDS,
      ...rest,
    }
    const result = await launch('backlog-process', settings, 300_000).next<BacklogReport>()
    rows.push({ compression, ...rest, ...result, overheadMib: result.peakRssMib - rest.budgetMib })
  }
  console.table(rows)
  return rows
    .filter(({ overheadMib }) => overheadMib > OVERHEAD_MIB)
    .map((row) => `More than ${OVERHEAD_MIB} MiB over the budget: ${JSON.stringify(row)}`)
}
