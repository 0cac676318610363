// Each way of using the client, with the rights that docs/permissions.md lists for it.
import { type Client, fileOffsetStore, giveUp, type NewAcl, positionAfter } from '@tidemark/client'
import { expect } from 'vitest'
import { temporaryFolder } from '../../../packages/shared/src/testing/temporary-folder.ts'

type Right = Omit<NewAcl, 'principal'>

/** `name` is its user, group and transactional id. Its topic `NAME-in` has the record `a`, and `NAME-out` is empty. */
interface Use {
  rights(name: string): Right[]
  run(client: Client, name: string, admin: Client['admin']): Promise<void>
}

const writes = (name: string): Right => ({
  operation: 'write',
  resourceType: 'topic',
  resourceName: `${name}-out`,
})
const reads = (name: string): Right => ({
  operation: 'read',
  resourceType: 'topic',
  resourceName: `${name}-in`,
})
const joins = (name: string): Right => ({ operation: 'read', resourceType: 'group', resourceName: name })
const transacts = (name: string): Right => ({
  operation: 'write',
  resourceType: 'transactional-id',
  resourceName: name,
})
const copies = (name: string): Right[] =>
  (['read', 'write', 'create', 'describe-configs'] as const).map((operation) => ({
    operation,
    resourceType: 'topic',
    resourceName: `${name}.`,
    patternType: 'prefixed',
  }))

const group = (name: string) => ({ groupId: name, topics: [`${name}-in`] })

/** Resolves at an event, and rejects if the consumer fails first. */
function until(consumer, event: string): Promise<unknown> {
  return Promise.race([new Promise((resolve) => consumer.on(event, resolve)), consumer.closed])
}

/** Kafka answers the end of a transaction before it has written the marker that makes its offsets count. */
async function expectCommit(admin: Client['admin'], name: string): Promise<void> {
  const committed = () => admin.committed(name, { topics: [`${name}-in`] })
  await expect.poll(committed, { timeout: 30_000 }).toMatchObject([{ nextOffset: 1n }])
}

async function expectOutput(admin: Client['admin'], name: string): Promise<void> {
  const end = async () =>
    (await admin.listOffsets(`${name}-out`, 'latest', { isolation: 'read_committed' }))[0].offset
  await expect.poll(end, { timeout: 30_000 }).toBeGreaterThan(0n)
}

const producing = (idempotent: boolean): Use => ({
  rights: (name) => [writes(name)],
  async run(client, name, admin) {
    await client.producer({ idempotent }).send({ topic: `${name}-out`, value: 'b' })
    await expectOutput(admin, name)
  },
})

const consuming = (protocol: 'classic' | 'consumer'): Use => ({
  rights: (name) => [reads(name), joins(name)],
  async run(client, name, admin) {
    const consumer = await client.pushConsumer({ ...group(name), protocol, onRecord: () => consumer.close() })
    await consumer.closed
    await expectCommit(admin, name)
  },
})

export const USES: Record<string, Use> = {
  producer: producing(false),
  idempotent: producing(true),
  classic: consuming('classic'),
  consumer: consuming('consumer'),
  transactional: {
    rights: (name) => [writes(name), transacts(name)],
    async run(client, name, admin) {
      await client
        .transactionalProducer({ transactionalId: name })
        .transaction((tx) => tx.send({ topic: `${name}-out`, value: 'b' }))
      await expectOutput(admin, name)
    },
  },
  'offsets-in-transaction': {
    rights: (name) => [reads(name), joins(name), transacts(name)],
    async run(client, name, admin) {
      const consumer = await client.pullConsumer({ ...group(name), autoCommit: false })
      const records = await consumer.poll({ timeoutMs: 30_000 })
      await client
        .transactionalProducer({ transactionalId: name })
        .transaction((tx) => tx.sendOffsets(consumer, records.map(positionAfter)))
      await expectCommit(admin, name)
    },
  },
  broadcast: {
    rights: (name) => [reads(name)],
    async run(client, name) {
      const offsetStore = fileOffsetStore({ directory: temporaryFolder(), instanceId: 'one' })
      const consumer = await client.pullConsumer({ ...group(name), mode: 'broadcast', offsetStore })
      expect(await consumer.poll({ timeoutMs: 30_000 })).toHaveLength(1)
      await consumer.close()
    },
  },
  retries: {
    rights: (name) => [reads(name), joins(name), ...copies(name)],
    async run(client, name, admin) {
      const consumer = await client.pushConsumer({
        ...group(name),
        ordering: 'none',
        retry: { via: 'topic', delaysMs: [10], whenExhausted: 'dead-letter', partitions: 1 },
        onRecord(_record, { attempt }) {
          throw attempt === 1 ? new Error('once more') : giveUp(new Error('no'))
        },
      })
      await until(consumer, 'deadLettered')
      expect(await admin.listDeadLetters(name)).toMatchObject([{ attempts: 2 }])
    },
  },
  'exactly-once': {
    rights: (name) => [
      reads(name),
      joins(name),
      writes(name),
      { ...transacts(`${name}-`), patternType: 'prefixed' },
    ],
    async run(client, name, admin) {
      const consumer = await client.pushConsumer({
        ...group(name),
        delivery: 'exactly-once',
        transactionalId: name,
        async onRecord({ value }, { send }) {
          send({ topic: `${name}-out`, value })
          await consumer.close()
        },
      })
      await consumer.closed
      await expectCommit(admin, name)
      await expectOutput(admin, name)
    },
  },
  share: {
    rights: (name) => [
      reads(name),
      joins(name),
      ...copies(name),
      { ...joins(name), operation: 'alter-configs' },
    ],
    async run(client, name, admin) {
      const consumer = await client.shareConsumer({
        ...group(name),
        onRecord() {
          throw giveUp(new Error('no'))
        },
      })
      await until(consumer, 'deadLettered')
      expect(await admin.listDeadLetters(name)).toHaveLength(1)
    },
  },
}
