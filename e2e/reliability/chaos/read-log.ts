import { fileURLToPath } from 'node:url'
import { runJava } from '../../support/kafka/java.ts'
import type { Entry } from './ledger.ts'
import { idOf } from './workload.ts'

const PROGRAM = fileURLToPath(new URL('./ReadTopics.java', import.meta.url))

export interface LogEntry extends Entry {
  key: string
}

/** Reads whole topics with Kafka's own consumer, so that the logs are judged by code that is not ours. */
export async function readLogs(
  brokers: string[],
  sources: readonly `${string}:read_${'committed' | 'uncommitted'}`[],
): Promise<LogEntry[][]> {
  const { stdout } = await runJava(PROGRAM, [brokers.join(), ...sources], { timeoutMs: 300_000 })
  const logs = sources.map((): LogEntry[] => [])
  for (const [, index, partition, offset, key = '', value] of stdout.matchAll(
    /^(\d+)\t(\d+)\t(\d+)\t(.*)\t(.*)$/gm,
  ))
    logs[Number(index)]?.push({ id: idOf(value), partition: Number(partition), offset: Number(offset), key })
  return logs
}
