// Each job is timed from the first call of its handler until the effects of the last record are committed.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Driver, Place } from '../drivers/driver.ts'
import { Meter, type Sample, signal } from '../meter.ts'

const HANDLER_MS = 10
const CONCURRENCY = 100

interface Work extends Place {
  count: number
}

const newName = (): string => `once-${crypto.randomUUID()}`

export async function onceToKafka(
  _: Driver,
  { brokers, topic, count, output }: Work & { output: string },
): Promise<Sample> {
  const { createClient } = await import('@tidemark/client')
  const client = createClient({ brokers })
  const done = signal<Sample>()
  let meter: Meter | undefined
  const consumer = await client.pushConsumer({
    ...{ groupId: newName(), topics: [topic], transactionalId: newName(), concurrency: CONCURRENCY },
    delivery: 'exactly-once',
    ordering: 'key',
    async onRecord({ key, value }, { send }) {
      meter ??= new Meter()
      await sleep(HANDLER_MS)
      send({ topic: output, key, value })
    },
  })
  consumer.on(
    'committed',
    () => consumer.progress()[0]?.committed === BigInt(count) && done.resolve((meter as Meter).read(count)),
  )
  consumer.closed.catch(done.reject)
  return done.promise.finally(() => client.close())
}

/** The loop of kafkajs's manual, with a transaction for each batch. */
export async function onceWithKafkajs(
  _: Driver,
  { brokers, topic, count, output }: Work & { output: string },
): Promise<Sample> {
  const { Kafka, logLevel, Partitioners } = (await import('kafkajs')).default
  const kafka = new Kafka({ brokers: [...brokers], logLevel: logLevel.NOTHING })
  const groupId = newName()
  const producer = kafka.producer({
    transactionalId: newName(),
    maxInFlightRequests: 1,
    idempotent: true,
    createPartitioner: Partitioners.DefaultPartitioner,
  })
  const consumer = kafka.consumer({ groupId })
  const done = signal<Sample>()
  let meter: Meter | undefined
  await Promise.all([producer.connect(), consumer.connect()])
  await consumer.subscribe({ topic, fromBeginning: true })
  consumer.on('consumer.crash', ({ payload }) => done.reject(payload.error))
  await consumer.run({
    autoCommit: false,
    async eachBatch({ batch, heartbeat }) {
      meter ??= new Meter()
      const messages = []
      for (const { key, value } of batch.messages) {
        await sleep(HANDLER_MS)
        messages.push({ key, value })
        await heartbeat()
      }
      const next = Number(batch.lastOffset()) + 1
      const transaction = await producer.transaction()
      await transaction.send({ topic: output, messages })
      await transaction.sendOffsets({
        consumerGroupId: groupId,
        topics: [{ topic, partitions: [{ partition: 0, offset: `${next}` }] }],
      })
      await transaction.commit()
      if (next === count) done.resolve(meter.read(count))
    },
  })
  return done.promise.finally(() => Promise.all([consumer.disconnect(), producer.disconnect()]))
}

/** The handler waits, and then inserts one row. The pool's connections are open before the clock starts. */
export async function toPostgres(
  _: Driver,
  { brokers, topic, count, url, once }: Work & { url: string; once: boolean },
): Promise<Sample> {
  const [{ createClient }, { postgresLedger }, { default: pg }] = await Promise.all([
    import('@tidemark/client'),
    import('@tidemark/client/postgres'),
    import('pg'),
  ])
  const client = createClient({ brokers })
  const pool = new pg.Pool({ connectionString: url, max: CONCURRENCY })
  const groupId = newName()
  await pool.query('CREATE TABLE IF NOT EXISTS effects (group_id text, key text, value text)')
  for (const connection of await Promise.all(Array.from({ length: CONCURRENCY }, () => pool.connect())))
    connection.release()
  let meter: Meter | undefined
  async function write(
    { key, value }: { key: unknown; value: unknown },
    db: Pick<typeof pool, 'query'>,
  ): Promise<void> {
    meter ??= new Meter()
    await sleep(HANDLER_MS)
    await db.query('INSERT INTO effects VALUES ($1, $2, $3)', [groupId, `${key}`, `${value}`])
  }
  const common = { groupId, topics: [topic], ordering: 'key', concurrency: CONCURRENCY } as const
  const consumer = await (once
    ? client.pushConsumer({
        ...common,
        delivery: 'exactly-once',
        ledger: postgresLedger(pool),
        onRecord: (record, { db }) => write(record, db),
      })
    : client.pushConsumer({ ...common, onRecord: (record) => write(record, pool) }))
  while (consumer.metrics().handlers.succeeded < count) await sleep(2)
  const sample = (meter as Meter).read(count)
  await client.close()
  const { rowCount } = await pool.query('SELECT FROM effects WHERE group_id = $1', [groupId])
  await pool.end()
  if (rowCount !== count) throw new Error(`${count} records left ${rowCount} rows`)
  return sample
}
