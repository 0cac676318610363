import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { availableParallelism, cpus, loadavg, machine, totalmem, type } from 'node:os'
import { join } from 'node:path'
import { KAFKA_VERSION } from '../../e2e/support/kafka/jars.ts'
import { installedVersion, LIBRDKAFKA_VERSION, PEER_PACKAGES } from '../../e2e/support/peers.ts'
import { ROOT } from '../../e2e/support/toolchains.ts'
import { FRANZ_GO_SOURCE } from '../harness/franz-go.ts'
import type { Plan } from '../plan.ts'

function firstLine(command: string, ...words: string[]): string {
  return execFileSync(command, words, { encoding: 'utf8' }).split('\n')[0] as string
}

/** The machine and the versions of a run that is about to start. */
export function describeSetting({ entrants, baseline, brokers, rounds, size }: Plan, node: string): string {
  const { platformatic, confluent } = PEER_PACKAGES
  const versions = [
    `Node ${firstLine(node, '--version').slice(1)}`,
    brokers.includes('kafka') && `Apache Kafka ${KAFKA_VERSION}`,
    entrants.has('java') && firstLine('java', '--version').split(' ').slice(0, 2).join(' '),
    entrants.has('franz-go') &&
      `franz-go ${/franz-go v(\S+)/.exec(readFileSync(join(FRANZ_GO_SOURCE, 'go.mod'), 'utf8'))?.[1]}`,
    entrants.has('kafkajs') && `kafkajs ${installedVersion(join(ROOT, 'bench/node_modules/kafkajs'))}`,
    entrants.has('platformatic') && `${platformatic.name} ${platformatic.version}`,
    entrants.has('confluent') &&
      `${confluent.name} ${confluent.version} (built against conda-forge's librdkafka ${LIBRDKAFKA_VERSION}, not the one it bundles)`,
  ]
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
  return [
    `- Machine: ${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${memory}, ${type()} ${machine()}, shared by client and broker. Load average at the start: ${loadavg()[0]?.toFixed(1)}.`,
    `- Versions: ${versions.filter(Boolean).join(', ')}.`,
    ...(baseline === undefined ? [] : [`- Baseline: ${baseline}.`]),
    `- Rounds: ${rounds}. Date: ${new Date().toISOString().slice(0, 10)}.`,
    ...(size === 1
      ? []
      : [`- Every count of records is multiplied by ${size}. Titles and targets assume 1.`]),
  ].join('\n')
}
