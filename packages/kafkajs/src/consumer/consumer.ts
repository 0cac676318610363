import { isRegExp } from 'node:util/types'
import type { Position } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import { describeGroups } from '../admin/groups.ts'
import type { GroupDescription } from '../admin/shapes.ts'
import { Instrumentation } from '../connection/instrumentation.ts'
import { type KafkaConfig, Link } from '../connection/link.ts'
import type { Logger } from '../connection/logger.ts'
import { checkList, checkName, checkOffset, checkPartition, demand } from '../errors/arguments.ts'
import { KafkaJSError } from '../errors/classes.ts'
import { PartitionAssigners } from './assigners.ts'
import { bridgeAssigner } from './assignor-bridge.ts'
import type { ConsumerPayloads } from './events.ts'
import { Lifecycle } from './lifecycle.ts'
import { toPosition, toSeekTarget } from './offsets.ts'
import { Pauses } from './pauses.ts'
import type { Seek } from './runner.ts'
import type { Consumer, ConsumerConfig, ConsumerRunConfig, TopicPartition, TopicSelection } from './shapes.ts'

export interface RunningConsumer {
  committedElsewhere(groupId: string, positions: Position[]): void
}

const OWN_EVENTS = [
  ...(['GROUP_JOIN', 'REBALANCING', 'HEARTBEAT', 'COMMIT_OFFSETS', 'FETCH_START', 'FETCH'] as const),
  ...(['START_BATCH_PROCESS', 'END_BATCH_PROCESS', 'STOP', 'CRASH', 'RECEIVED_UNSUBSCRIBED_TOPICS'] as const),
]

function checkConfig(config: ConsumerConfig): void {
  checkName('groupId', config?.groupId)
  const { heartbeatInterval = 3000, sessionTimeout = 30_000 } = config
  demand(
    heartbeatInterval < sessionTimeout,
    `Consumer heartbeatInterval (${heartbeatInterval}) must be lower than sessionTimeout (${sessionTimeout})`,
  )
}

function checkRun({
  partitionsConsumedConcurrently: count = 1,
  eachMessage,
  eachBatch,
}: ConsumerRunConfig): void {
  demand(
    Number.isInteger(count) && count >= 1,
    'partitionsConsumedConcurrently must be a whole number from 1',
  )
  demand(typeof (eachMessage ?? eachBatch) === 'function', 'consumer.run needs eachMessage or eachBatch')
}

function checkSelection(selection: TopicSelection[]): TopicSelection[] {
  return checkList('topics', selection).map((entry) => ({
    topic: checkName('topic', entry?.topic),
    partitions:
      entry.partitions === undefined
        ? undefined
        : checkList('partitions', entry.partitions).map(checkPartition),
  }))
}

export function createConsumer(
  kafka: KafkaConfig,
  config: ConsumerConfig,
  root: Logger,
  running: Set<RunningConsumer>,
): Consumer {
  checkConfig(config)
  const { groupId, allowAutoTopicCreation: autoCreate = true } = config
  const logger = root.namespace('Consumer')
  const events = new Instrumentation<'consumer', ConsumerPayloads>('consumer', logger, OWN_EVENTS)
  const link = new Link(kafka, config, logger, events)
  const { partitionAssigners = [PartitionAssigners.roundRobin] } = config
  const assignors = partitionAssigners.map((create) => bridgeAssigner(create, { groupId, logger, link }))
  const topics = new Map<string, boolean>()
  const seeks = new Map<string, Seek>()
  let pauses = new Pauses()
  let lifecycle: Lifecycle | null = null

  const self: RunningConsumer = {
    committedElsewhere(group, positions): void {
      if (group === groupId) lifecycle?.member?.progress.markCommitted(positions)
    },
  }
  const isRunning = (): boolean => lifecycle?.isOver === false

  function current(): Lifecycle {
    demand(lifecycle && isRunning(), 'Consumer group was not initialized, consumer#run must be called first')
    return lifecycle
  }

  function setPaused(selection: TopicSelection[], paused: boolean): void {
    const checked = checkSelection(selection)
    const { member } = current()
    pauses.set(checked, paused)
    member?.applyPauses()
  }

  function pauseOne({ topic, partition }: TopicPartition): () => void {
    const selection = [{ topic, partitions: [partition] }]
    setPaused(selection, true)
    // Programs resume from a timer, which may fire after a stop.
    return () => void (isRunning() && setPaused(selection, false))
  }

  async function stop(): Promise<void> {
    await lifecycle?.stop()
    if (running.delete(self)) logger.info('Stopped', { groupId })
  }

  return {
    events: events.events,
    on: events.on,
    logger: () => logger,
    connect: () => link.connect(),
    stop,
    async disconnect(): Promise<void> {
      await stop()
      await link.disconnect()
    },

    async subscribe(subscription): Promise<void> {
      demand(!isRunning(), 'Cannot subscribe to topic while consumer is running')
      const { topic, topics: several = topic ? [topic] : undefined } = subscription as {
        topic?: string
        topics?: (string | RegExp)[]
      }
      demand(several, 'Missing required argument "topics"')
      // A RegExp from another realm, as under Jest, fails `instanceof`.
      const patterns = checkList('topics', several).filter((each) => isRegExp(each))
      const names = several.filter((each) => !isRegExp(each)).map((each) => checkName('topic', each))
      if (patterns.length > 0) {
        const existing = await link.use(({ admin }) => admin.listTopics({ includeInternal: true }))
        names.push(...existing.filter((name) => patterns.some((pattern) => name.search(pattern) >= 0)))
      }
      const before = new Set(topics.keys())
      for (const name of names) topics.set(name, subscription.fromBeginning ?? false)
      await link
        .use(({ admin }) => admin.describeTopics([...new Set(names)], { autoCreate }))
        .catch((error: unknown) => {
          for (const name of names) if (!before.has(name)) topics.delete(name)
          throw error
        })
    },

    async run(run = {}): Promise<void> {
      if (isRunning())
        return logger.warn('consumer#run was called, but the consumer is already running', { groupId })
      checkRun(run)
      pauses = new Pauses()
      seeks.clear()
      running.add(self)
      const parts = {
        config,
        run,
        topics,
        assignors,
        pauses,
        seeks,
        events,
        logger,
        retry: link.retry,
        pause: pauseOne,
      }
      lifecycle = new Lifecycle(parts, link)
      await lifecycle.started
    },

    async commitOffsets(offsets = []): Promise<void> {
      const positions = checkList('offsets', offsets).map(toPosition)
      const { member } = current()
      if (member === null) throw new KafkaJSError('Cannot commit while the consumer restarts after a crash')
      await member.commit(positions)
    },

    seek({ topic, partition, offset }): void {
      const seek = {
        topic: checkName('topic', topic),
        partition: checkPartition(partition),
        to: toSeekTarget(checkOffset(offset, -2n)),
      }
      const target = current()
      seeks.set(partitionKey(seek), seek)
      target.wake()
    },

    pause: (selection = []) => setPaused(selection, true),
    resume: (selection = []) => setPaused(selection, false),
    paused: () => (isRunning() ? pauses.among(lifecycle?.member?.assignment() ?? []) : []),
    describeGroup: async () => (await describeGroups(link, [groupId])).groups[0] as GroupDescription,
  }
}
