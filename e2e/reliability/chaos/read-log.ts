import type { Admin } from '@tidemark/client'
import { runJava } from '../../support/kafka/java.ts'
import type { Entry } from './ledger.ts'
import { idOf, TOPIC } from './workload.ts'

/** Reads the whole topic with Kafka's own consumer, so that the log is judged by code that is not ours. */
export async function readLog(brokers: string[], admin: Admin): Promise<Entry[]> {
  const ends = await admin.listOffsets([TOPIC], 'latest')
  const count = ends.reduce((sum, { offset }) => sum + Number(offset), 0)
  const { stdout } = await runJava(
    'consumer.ConsoleConsumer',
    [
      ...['--bootstrap-server', brokers.join(), '--topic', TOPIC, '--from-beginning'],
      ...['--max-messages', String(count), '--timeout-ms', '60000'],
      ...['--formatter-property', 'print.partition=true', '--formatter-property', 'print.offset=true'],
    ],
    { timeoutMs: 300_000 },
  )
  return Array.from(
    stdout.matchAll(/^Partition:(\d+)\tOffset:(\d+)\t(.*)$/gm),
    ([, partition, offset, value]) => ({
      id: idOf(value),
      partition: Number(partition),
      offset: Number(offset),
    }),
  )
}
