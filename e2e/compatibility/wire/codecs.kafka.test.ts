import { fileURLToPath } from 'node:url'
import {
  apis,
  ConsumerProtocolAssignment,
  ConsumerProtocolSubscription,
  coordinatorRecordTypes,
  encodePrefixed,
  ShareSnapshotRecord,
  ShareUpdateRecord,
  seededRandom,
} from '@tidemark/shared'
import { expect, test } from 'vitest'
import { randomMessage, versionsOf } from '../../../packages/shared/src/testing/random-message.ts'
import { describeJava, runJava } from '../../support/kafka/index.ts'

const common = 'org.apache.kafka.common.message'
const coordinator = 'org.apache.kafka.coordinator.group.generated'
const javaClasses = [
  ...Object.values(apis)
    .flatMap((api) => [api.request, api.response])
    .map((codec) => ({ codec, name: `${common}.${codec.name}Data` })),
  ...[ConsumerProtocolAssignment, ConsumerProtocolSubscription].map((codec) => ({
    codec,
    name: `${common}.${codec.name}`,
  })),
  ...Object.values(coordinatorRecordTypes)
    .flatMap((type) => [type.key, type.value])
    .map((codec) => ({ codec, name: `${coordinator}.${codec.name}` })),
  ...[ShareSnapshotRecord, ShareUpdateRecord]
    .flatMap((type) => [type.key, type.value])
    .map((codec) => ({ codec, name: `${coordinator.replace('group', 'share')}.${codec.name}` })),
]

describeJava('generated codecs', () => {
  test("Kafka's own classes rewrite every version of every message to the same bytes", async () => {
    const random = seededRandom(1)
    const samples = javaClasses.flatMap(({ codec, name }) =>
      versionsOf(codec).flatMap((version) =>
        [{}, ...Array.from({ length: 8 }, () => randomMessage(codec, version, random))].map((message) => ({
          label: `${name} ${version}`,
          hex: encodePrefixed(codec, message, version).toString('hex', 2),
        })),
      ),
    )
    const input = samples.map(({ label, hex }) => `${label} ${hex}\n`).join('')
    const { stdout } = await runJava(fileURLToPath(new URL('Rewrite.java', import.meta.url)), [], { input })

    const lines = stdout.split('\n')
    const differing = samples.flatMap(({ label, hex }, index) =>
      lines[index] === hex ? [] : [`${label}: ${hex.slice(-80)} became ${lines[index]?.slice(-80)}`],
    )
    expect(samples.length).toBeGreaterThan(3000)
    expect(differing).toEqual([])
  })
})
