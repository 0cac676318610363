import {
  type Api,
  apis,
  type Codec,
  type Draft,
  decodePrefixed,
  encodePrefixed,
  errorName,
  OFFSETS_TOPIC,
  silentLogger,
  type TransactionOutcome,
  virtualRuntime,
} from '@tidemark/shared'
import type { BrokerConfigInput } from '../../cluster/broker-config.ts'
import { ClusterState } from '../../cluster/cluster-state.ts'
import { type Partition, TRANSACTIONS_TOPIC } from '../../cluster/topic.ts'
import { groupHandlers } from '../../handlers/group/index.ts'
import type { Handler } from '../../handlers/handler.ts'
import { groupHandle, type MockGroup } from '../../inspect/group.ts'
import {
  type TransactionalProducer,
  TransactionCoordinator,
} from '../../transaction/transaction-coordinator.ts'
import { GroupCoordinator } from '../group-coordinator.ts'
import { Refusal } from '../refusal.ts'

export const GROUP = 'billing'

export interface Claim {
  groupId?: string
  memberId?: string
  generationId?: number
  groupInstanceId?: string | null
}

export interface CommitOptions {
  topic?: string
  partition?: number
  metadata?: string
  retentionTimeMs?: bigint
  version?: number
  nodeId?: number
}

/** A coordinator and its handlers without a server. Messages still pass through their codecs. */
export class Rig {
  readonly runtime
  readonly cluster: ClusterState
  readonly groups: GroupCoordinator
  readonly transactions: TransactionCoordinator
  readonly warnings: string[] = []
  /** What timers threw. */
  readonly errors: string[] = []
  readonly #handlers: Handler[]

  /** Has the topics `orders`, with 4 partitions, and `refunds`, with 2. */
  constructor(config: BrokerConfigInput = {}, seed = 1) {
    this.runtime = virtualRuntime(seed)
    const logger = {
      ...silentLogger,
      warn: (_fields: object, message: string) => void this.warnings.push(message),
      error: (_fields: object, message: string) => void this.errors.push(message),
    }
    const cluster = new ClusterState({
      runtime: this.runtime,
      logger,
      nodes: 2,
      config: { 'offsets.topic.num.partitions': 2, 'transaction.state.log.num.partitions': 1, ...config },
    })
    this.cluster = cluster
    this.groups = new GroupCoordinator(cluster)
    this.transactions = new TransactionCoordinator(cluster)
    this.#handlers = groupHandlers({ cluster, groups: this.groups, transactions: this.transactions })
    cluster.createTopic({ name: 'orders', partitions: 4 })
    cluster.createTopic({ name: 'refunds', partitions: 2 })
    cluster.internalTopic(OFFSETS_TOPIC)
    cluster.internalTopic(TRANSACTIONS_TOPIC)
  }

  group(groupId = GROUP): MockGroup {
    return groupHandle({ cluster: this.cluster, groups: this.groups, realClock: this.runtime.clock }, groupId)
  }

  home(groupId = GROUP): Partition {
    return this.cluster.coordinatorPartition(OFFSETS_TOPIC, groupId) as Partition
  }

  topicId(name: string): string {
    return this.cluster.topics.get(name)?.id as string
  }

  /** Jumps the cluster's clock, and lets the replies that this releases arrive. */
  async advance(durationMs: number): Promise<void> {
    this.cluster.clock.advance(durationMs)
    await this.runtime.clock.advance(0)
  }

  /** Goes to the coordinator of the request's group, in the newest version, unless told otherwise. */
  async send<Request, Response>(
    api: Api<Request, Response>,
    draft: Draft<Request>,
    options: { version?: number; nodeId?: number; clientId?: string } = {},
  ): Promise<Response> {
    const handler = this.#handlers.find((each) => each.api === api) as Handler<Request, Response>
    const { version = handler.versions[1], clientId = 'app' } = options
    const request = throughCodec(api.request, draft, version)
    const nodeId =
      options.nodeId ?? this.home(handler.subjects?.(request, this.cluster).groupIds?.[0]).leader ?? 1
    const remote = { host: '10.0.0.7', port: 40_000 }
    const context = {
      nodeId,
      version,
      clientId,
      remote,
      listener: '',
      principal: 'User:ANONYMOUS',
      closed: new AbortController().signal,
    }
    try {
      return throughCodec(api.response, await handler.handle(request, context), version)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return throughCodec(api.response, handler.errorResponse(request, error.errorCode, version), version)
    }
  }

  /** Returns the name of the error code. */
  async commit(claim: Claim, offset: bigint, options: CommitOptions = {}): Promise<string> {
    const request = { ...commitRequest(claim, offset, options), retentionTimeMs: options.retentionTimeMs }
    const { topics } = await this.send(apis.OffsetCommit, request, { version: 9, ...options })
    return errorName(topics[0]?.partitions[0]?.errorCode ?? -1)
  }

  async commitIn(
    producer: TransactionalProducer,
    claim: Claim,
    offset: bigint,
    options: CommitOptions = {},
  ): Promise<string> {
    const request = { ...commitRequest(claim, offset, options), ...producer }
    const { topics } = await this.send(apis.TxnOffsetCommit, request, { version: 5, ...options })
    return errorName(topics[0]?.partitions[0]?.errorCode ?? -1)
  }

  producer(transactionalId: string): TransactionalProducer {
    const { producerId, producerEpoch } = this.transactions.initProducer(
      this.#transactionNode(),
      transactionalId,
      900_000,
      null,
    )
    return { transactionalId, producerId, producerEpoch }
  }

  async end(producer: TransactionalProducer, outcome: TransactionOutcome): Promise<void> {
    this.transactions.end(this.#transactionNode(), producer, outcome, false)
    await this.advance(1)
  }

  #transactionNode(): number {
    return this.cluster.partition(TRANSACTIONS_TOPIC, 0)?.leader ?? 1
  }
}

function commitRequest(claim: Claim, committedOffset: bigint, options: CommitOptions) {
  const { topic = 'orders', partition = 0, metadata = null } = options
  const { groupId = GROUP, memberId = '', generationId = -1, groupInstanceId = null } = claim
  const partitions = [{ partitionIndex: partition, committedOffset, committedMetadata: metadata }]
  return {
    groupId,
    memberId,
    groupInstanceId,
    generationIdOrMemberEpoch: generationId,
    topics: [{ name: topic, partitions }],
  }
}

function throughCodec<T>(codec: Codec<T>, draft: Draft<T>, version: number): T {
  return decodePrefixed(codec, encodePrefixed(codec, draft, version)).message
}
