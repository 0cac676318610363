// One membership of the group, from its join to its leave: the engine's pull consumer and kafkajs's events.
import type {
  Assignor,
  Client,
  Consumer as EngineConsumer,
  Position,
  PullConsumer,
  PullConsumerOptions,
} from '@tidemark/client'
import { messageOf, partitionKey, systemClock } from '@tidemark/shared'
import type { Emits } from '../connection/instrumentation.ts'
import { LEAST_INTERVAL_MS } from '../connection/link.ts'
import type { Logger } from '../connection/logger.ts'
import { isRebalance, translated } from '../errors/translate.ts'
import { toAssignment } from './assigners.ts'
import type { ConsumerPayloads } from './events.ts'
import { toOffsets } from './offsets.ts'
import type { Pauses } from './pauses.ts'
import { Progress } from './progress.ts'
import type { ConsumerConfig, ConsumerRunConfig, TopicPartition } from './shapes.ts'

export interface MemberParts {
  config: ConsumerConfig
  run: ConsumerRunConfig
  /** Each subscribed topic, and whether it starts from the beginning. */
  topics: ReadonlyMap<string, boolean>
  assignors: Assignor[]
  pauses: Pauses
  events: Emits<ConsumerPayloads>
  logger: Logger
}

/** kafkajs lets a consumer join with no topics, and NestJS's client does. */
const NO_TOPIC = /(?!)/

export class Member {
  readonly progress: Progress
  /** False from the start of a rebalance until the new assignment is known. */
  isSettled = false
  readonly #parts: MemberParts
  readonly #onSettled: () => void
  #engine: EngineConsumer | null = null
  #identity = { memberId: '', groupGenerationId: -1 }
  #joinStartedAt = systemClock.monotonic()

  constructor(parts: MemberParts, onSettled: () => void) {
    this.#onSettled = onSettled
    this.#parts = parts
    this.progress = new Progress(parts.run)
  }

  async join(client: Client, signal: AbortSignal): Promise<PullConsumer> {
    const { config, topics } = this.#parts
    const { groupId, sessionTimeout = 30_000, minBytes = 1 } = config
    // kafkajs's long default matters only while a fetch gathers `minBytes`.
    const { maxWaitTimeInMs = minBytes > 1 ? 5000 : undefined } = config
    // The engine has one policy for all topics. Where they differ, `#startsAtEnd` moves the others on.
    const reset = [...topics.values()].includes(true) ? 'earliest' : 'latest'
    return client.pullConsumer({
      groupId,
      topics: topics.size > 0 ? [...topics.keys()] : NO_TOPIC,
      assignors: this.#parts.assignors,
      autoCommit: false,
      startFrom: reset,
      whenOutOfRange: reset,
      isolation: config.readUncommitted ? 'read_uncommitted' : 'read_committed',
      sessionTimeoutMs: sessionTimeout,
      heartbeatIntervalMs: Math.max(LEAST_INTERVAL_MS, config.heartbeatInterval ?? 3000),
      rebalanceTimeoutMs: config.rebalanceTimeout,
      // kafkajs lets a handler run for as long as the member heartbeats.
      maxPollIntervalMs: 2 ** 31 - 1,
      rack: config.rackId || undefined,
      maxBufferedBytes: config.maxBytes,
      maxPartitionFetchBytes: config.maxBytesPerPartition ?? 1024 * 1024,
      fetchMinBytes: config.minBytes || undefined,
      fetchMaxWaitMs: maxWaitTimeInMs === 0 ? 1 : maxWaitTimeInMs,
      signal,
      onAssigned: (partitions, engine) => this.#assigned(partitions, engine),
      onRevoked: () => this.autoCommit().finally(() => this.progress.releaseAll()),
      on: this.#listeners(),
    })
  }

  assignment(): TopicPartition[] {
    return this.#engine?.assignment() ?? []
  }

  /** Makes the engine's pauses match the program's. */
  applyPauses(): void {
    const { pauses } = this.#parts
    const assigned = this.assignment()
    this.#engine?.pause(assigned.filter((each) => pauses.has(each)))
    this.#engine?.resume(assigned.filter((each) => !pauses.has(each)))
  }

  async commit(positions: Position[]): Promise<void> {
    if (positions.length === 0) return
    await translated(() => this.#engine?.commitSync(positions))
    this.progress.markCommitted(positions)
    this.#parts.events.emit('COMMIT_OFFSETS', { ...this.#who(), ...toOffsets(positions) })
  }

  /** Commits what is resolved. If the partitions have gone, their new owner repeats that work. */
  async commitResolved(): Promise<void> {
    const positions = this.progress.uncommitted()
    const claims = positions.map((position) => this.progress.of(position))
    try {
      await this.commit(positions)
    } catch (error) {
      if (!claims.some((claim) => claim?.leaving) && !isRebalance(error)) throw error
      this.#parts.logger.warn(
        `Some handled messages will be delivered again: ${messageOf(error)}`,
        this.#who(),
      )
    }
  }

  async autoCommit(): Promise<void> {
    if (this.#parts.run.autoCommit !== false) await this.commitResolved()
  }

  #who(): ConsumerPayloads['HEARTBEAT'] {
    return { groupId: this.#parts.config.groupId, ...this.#identity }
  }

  #startsAtEnd({ topic }: TopicPartition): boolean {
    const { topics } = this.#parts
    return topics.get(topic) === false && [...topics.values()].includes(true)
  }

  async #assigned(partitions: TopicPartition[], engine: EngineConsumer): Promise<void> {
    this.#engine = engine
    this.progress.claim(partitions)
    this.applyPauses()
    const odd = partitions.filter((each) => this.#startsAtEnd(each))
    if (odd.length === 0) return
    const stored = new Set((await engine.committed(odd)).map(partitionKey))
    await Promise.all(
      odd.filter((each) => !stored.has(partitionKey(each))).map((each) => engine.seek(each, 'latest')),
    )
  }

  #listeners(): PullConsumerOptions['on'] {
    const { config, events, logger } = this.#parts
    const { groupId } = config
    return {
      heartbeat: () => events.emit('HEARTBEAT', this.#who()),
      lost: () => {
        this.isSettled = false
        this.progress.releaseAll()
      },
      rebalancing: () => {
        this.isSettled = false
        this.#joinStartedAt = systemClock.monotonic()
        this.progress.markLeaving()
        events.emit('REBALANCING', { groupId, memberId: this.#identity.memberId })
      },
      joined: ({ memberId, generation, assignor, leaderId }) => {
        this.#identity = { memberId, groupGenerationId: generation }
        this.isSettled = true
        this.#onSettled()
        const payload = {
          groupId,
          memberId,
          leaderId: leaderId ?? '',
          isLeader: leaderId === memberId,
          groupProtocol: assignor ?? '',
          memberAssignment: toAssignment(this.assignment()),
          duration: Math.round(systemClock.monotonic() - this.#joinStartedAt),
        }
        events.emit('GROUP_JOIN', payload)
        logger.info('Consumer has joined the group', payload)
      },
      offsetReset: (reset) =>
        reset.reason === 'out-of-range' && this.#startsAtEnd(reset) && this.#engine?.seek(reset, 'latest'),
    }
  }
}
