import type { MockCluster } from '@tidemark/mock-broker'
import { groupByTopic, messageOf } from '@tidemark/shared'
import { UsageError } from '../terminal/exit-status.ts'
import type { Seed } from './broker-file.ts'
import { splitLines } from './lines.ts'
import { parseRecordLines, type RecordLine } from './record-lines.ts'
import { lineError, readBytes } from './text.ts'

/** Reads and checks the files now, before any port opens, and gives the step that appends their records. */
export async function readSeeds(seeds: readonly Seed[]): Promise<(cluster: MockCluster) => Promise<void>> {
  const files: { path: string; lines: RecordLine[] }[] = []
  for (const { path, topic } of seeds) {
    const pages: RecordLine[][] = []
    for await (const lines of splitLines([await readBytes(path)]))
      pages.push(parseRecordLines(path, lines, topic))
    files.push({ path, lines: pages.flat() })
  }
  return async (cluster) => {
    for (const { path, lines } of files) await append(cluster, path, lines)
  }
}

async function append(cluster: MockCluster, path: string, lines: readonly RecordLine[]): Promise<void> {
  for (const [topic, records] of groupByTopic(lines.map(({ record, line }) => ({ ...record, line })))) {
    if (!cluster.topics().includes(topic)) await cluster.createTopic(topic)
    const count = cluster.topic(topic).partitions.length
    const stray = records.find(({ partition = 0 }) => partition >= count)
    if (stray)
      throw lineError(
        path,
        stray.line,
        `topic "${topic}" has no partition ${stray.partition}; give it more with --topic ${topic}:N`,
      )
    await cluster
      .append(
        topic,
        records.map(({ topic, line, ...record }) => record),
      )
      .catch((error: unknown) => Promise.reject(new UsageError(`${path}: ${messageOf(error)}`)))
  }
}
