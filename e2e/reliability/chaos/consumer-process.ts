// One member of every group. It writes each record to its group's ledger as the last step of handling it.
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import {
  type Consumer,
  type ConsumerOptions,
  type ConsumerRecord,
  createClient,
  rangeAssignor,
} from '@tidemark/client'
import { isCured } from './cures.ts'
import { openLedger } from './ledger.ts'
import { runPipeline } from './pipeline.ts'
import {
  ailmentOf,
  copyKey,
  GROUP_IDS,
  type GroupId,
  idOf,
  ONCE_GROUP,
  ONCE_TOPIC,
  PIPELINE_GROUP,
  REQUEST_TIMEOUT_MS,
  RETRYING_GROUP_IDS,
  type RetryingGroupId,
  SESSION_TIMEOUT_MS,
  TOPIC,
} from './workload.ts'

const [brokers, directory, slot] = process.argv.slice(2) as [string, string, string]

function note(text: string): void {
  appendFileSync(join(directory, 'consumers.log'), `${new Date().toISOString()} ${process.pid} ${text}\n`)
}

const log = (_: object, message: string): void => note(message)
const logger = { debug: (): void => undefined, info: log, warn: log, error: log }
const client = createClient({ brokers, logger, requestTimeoutMs: REQUEST_TIMEOUT_MS })

function optionsFor(groupId: string): ConsumerOptions {
  return {
    groupId,
    topics: [TOPIC],
    sessionTimeoutMs: SESSION_TIMEOUT_MS,
    heartbeatIntervalMs: 1000,
    commitIntervalMs: 1000,
    // Batches from every partition at once keep the brokers' load low.
    fetchMinBytes: 65_536,
    // With acknowledgements from all replicas no position may ever leave the log.
    whenOutOfRange: 'fail',
    on: {
      joined: ({ generation }) => note(`${groupId} joined generation ${generation}`),
      lost: ({ error }) => note(`${groupId} lost its partitions: ${error.message}`),
    },
  }
}

function fails(id: number, attempt: number): boolean {
  const ailment = ailmentOf(id)
  if (ailment === 'curable') return !isCured(directory, id)
  return (
    attempt <= { none: 0, 'fails-once': 1, 'fails-twice': 2, hopeless: Number.POSITIVE_INFINITY }[ailment]
  )
}

function start(groupId: GroupId | RetryingGroupId): Promise<Pick<Consumer, 'closed'>> {
  const append = openLedger(join(directory, groupId))
  const finish = (records: ConsumerRecord[]): void =>
    append(
      records.map(({ value, partition, offset }) => ({ id: idOf(value), partition, offset: Number(offset) })),
    )
  // The records of one turn of the event loop share a write, and each handler waits for it.
  const unwritten: ConsumerRecord[] = []
  let writing: Promise<void> | undefined
  const finishSoon = (record: ConsumerRecord): Promise<void> => {
    unwritten.push(record)
    writing ??= nextTurn().then(() => {
      writing = undefined
      finish(unwritten.splice(0))
    })
    return writing
  }
  // A few slow records keep finished work above the watermark, so that commits carry skip maps.
  const onRecord = (record: ConsumerRecord): Promise<void> =>
    record.offset % 97n === 0n
      ? sleep(Math.random() * 200).then(() => finishSoon(record))
      : finishSoon(record)
  const onBatch = async (records: ConsumerRecord[]): Promise<void> => {
    await sleep(100)
    finish(records)
  }
  const failSome = (record: ConsumerRecord, { attempt }: { attempt: number }): Promise<void> =>
    fails(idOf(record.value), attempt) ? Promise.reject(new Error('A planned failure')) : onRecord(record)
  const common = optionsFor(groupId)
  switch (groupId) {
    case 'push-key-classic':
      return client.pushConsumer({ ...common, ordering: 'key', concurrency: 500, onRecord })
    case 'push-key-consumer':
      return client.pushConsumer({
        ...common,
        protocol: 'consumer',
        ordering: 'key',
        concurrency: 500,
        onRecord,
      })
    case 'push-unordered-consumer':
      return client.pushConsumer({
        ...common,
        protocol: 'consumer',
        ordering: 'none',
        concurrency: 500,
        onRecord,
      })
    case 'push-batch-eager':
      return client.pushConsumer({ ...common, assignors: [rangeAssignor()], onBatch })
    case 'push-at-most-once':
      return client.pushConsumer({ ...common, delivery: 'at-most-once', onBatch })
    case 'pull-classic':
      return pull(common, onBatch)
    case 'retry-topics':
      return client.pushConsumer({
        ...common,
        ordering: 'none',
        concurrency: 500,
        retry: { via: 'topic', delaysMs: [200, 1000], whenExhausted: 'dead-letter', outageMs: 5000 },
        onRecord: failSome,
      })
    case 'retry-in-place':
      return client.pushConsumer({
        ...common,
        protocol: 'consumer',
        ordering: 'key',
        concurrency: 500,
        retry: { delaysMs: [20, 100], whenExhausted: 'dead-letter', outageMs: 5000 },
        onRecord: failSome,
      })
  }
}

async function pull(
  options: ConsumerOptions,
  handle: (records: ConsumerRecord[]) => Promise<void>,
): Promise<Pick<Consumer, 'closed'>> {
  const consumer = await client.pullConsumer(options)
  const pollUntilClosed = async (): Promise<void> => {
    while (!closing) await handle(await consumer.poll({ maxRecords: 5000 }))
  }
  return { closed: Promise.all([consumer.closed, pollUntilClosed()]).then(() => undefined) }
}

function copyOnce(): Promise<Pick<Consumer, 'closed'>> {
  return client.pushConsumer({
    ...optionsFor(ONCE_GROUP),
    delivery: 'exactly-once',
    transactionalId: ONCE_GROUP,
    ordering: 'key',
    concurrency: 500,
    async onRecord({ partition, offset, value }, { send, attempt }) {
      send({ topic: ONCE_TOPIC, partition, key: copyKey(partition, offset), value })
      if (offset % 97n === 0n) await sleep(Math.random() * 200)
      if (attempt === 1 && ailmentOf(idOf(value)) !== 'none') throw new Error('A planned failure')
    },
  })
}

let closing = false
process.once('SIGTERM', () => {
  closing = true
  void client.close()
})

async function supervise(groupId: string, work: () => Promise<unknown>): Promise<void> {
  try {
    await work()
  } catch (error) {
    if (closing && (error as { code?: string }).code === 'CLOSED') return
    note(`${groupId} failed: ${(error as Error).stack}`)
    throw error
  }
}

const pipelineHost = { client, transactionalId: `pipeline-${slot}`, closing: (): boolean => closing, note }

// A rejection ends the process with a failure, which fails the run.
await Promise.all([
  ...[...GROUP_IDS, ...RETRYING_GROUP_IDS].map((groupId) =>
    supervise(groupId, async () => (await start(groupId)).closed),
  ),
  supervise(ONCE_GROUP, async () => (await copyOnce()).closed),
  supervise(PIPELINE_GROUP, () => runPipeline(pipelineHost, optionsFor(PIPELINE_GROUP))),
])
