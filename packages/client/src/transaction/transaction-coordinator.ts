import {
  apis,
  ErrorCode,
  errorName,
  groupByTopic,
  KafkaError,
  type Position,
  type TopicPartition,
  ZERO_UUID,
} from '@tidemark/shared'
import { abortable } from '../async/signals.ts'
import { asKafkaError, brokerError, restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import type { GroupMetadata } from '../consumer/api/consumer.ts'
import type { ConnectionPool } from '../network/connection-pool.ts'
import type { ProducerIdentity } from '../producer/partition-queue.ts'

/** The requests of one transactional id, each retried until `retryTimeoutMs`. */
export class TransactionCoordinator {
  /** Under transaction version 2, writing enrols a partition and each transaction has its own epoch. */
  enrolsImplicitly = false
  /** A request of the present epoch got no answer, so it may yet reach its broker. */
  hasStrayRequest = false
  /** Members whose offsets the open transaction holds, where the broker could not check them itself. */
  readonly uncheckedMembers: Map<string, GroupMetadata> = new Map()
  readonly #cluster: Cluster
  readonly #pool: ConnectionPool
  readonly #transactionalId: string

  constructor(cluster: Cluster, transactionalId: string) {
    this.#cluster = cluster
    this.#pool = cluster.openPool()
    this.#transactionalId = transactionalId
  }

  /** Without `current`, this fences every earlier producer of the id. With it, a fenced producer stays fenced. */
  newEpoch(
    transactionTimeoutMs: number,
    current: ProducerIdentity | undefined,
    signal: AbortSignal,
  ): Promise<ProducerIdentity> {
    const action = `start the producer "${this.#transactionalId}"`
    return this.#call(action, signal, async (broker, signal) => {
      const connection = this.#pool.connection(broker)
      const versions = await abortable(connection.ready(), signal)
      // Before Kafka 2.5 the request cannot say who asks, and takes the id from whoever has it.
      const blind = current !== undefined && versions.find(apis.InitProducerId, { minVersion: 3 }) === null
      if (blind) await this.#proveOwnership(broker, current, action, signal)
      const request = { transactionalId: this.#transactionalId, transactionTimeoutMs, ...(!blind && current) }
      const response = await connection.request(apis.InitProducerId, request, { maxVersion: 4, signal })
      check([response.errorCode], action)
      if (blind && !follows(response, current)) throw brokerError(ErrorCode.PRODUCER_FENCED, action)
      this.hasStrayRequest = false
      this.enrolsImplicitly = versions.feature('transaction.version') >= 2
      return { producerId: response.producerId, producerEpoch: response.producerEpoch }
    })
  }

  addPartitions(
    identity: ProducerIdentity,
    partitions: readonly TopicPartition[],
    signal: AbortSignal,
  ): Promise<void> {
    const topics = groupByTopic(partitions).map(([name, group]) => ({
      name,
      partitions: group.map((each) => each.partition),
    }))
    const action = `add ${topics.map(({ name }) => `"${name}"`).join(', ')} to the transaction`
    const request = {
      v3AndBelowTransactionalId: this.#transactionalId,
      v3AndBelowProducerId: identity.producerId,
      v3AndBelowProducerEpoch: identity.producerEpoch,
      v3AndBelowTopics: topics,
    }
    return this.#call(action, signal, async (broker, signal) => {
      const response = await this.#pool.request(broker, apis.AddPartitionsToTxn, request, {
        maxVersion: 3,
        signal,
      })
      const results = response.resultsByTopicV3AndBelow.flatMap((topic) => topic.resultsByPartition)
      check(
        results.map((result) => result.partitionErrorCode),
        action,
      )
    })
  }

  async commitOffsets(
    identity: ProducerIdentity,
    group: GroupMetadata,
    positions: readonly Position[],
    signal: AbortSignal,
  ): Promise<void> {
    const { groupId } = group
    const action = `add offsets of group "${groupId}" to the transaction`
    const common = { transactionalId: this.#transactionalId, groupId, ...identity }
    if (!this.enrolsImplicitly) {
      await this.#call(action, signal, async (broker, signal) => {
        const response = await this.#pool.request(broker, apis.AddOffsetsToTxn, common, {
          maxVersion: 3,
          signal,
        })
        check([response.errorCode], action, groupId)
      })
    }
    const request = {
      ...common,
      topics: groupByTopic(positions).map(([name, partitions]) => ({
        name,
        topicId: partitions[0]?.topicId ?? ZERO_UUID,
        partitions: partitions.map(({ partition, nextOffset, leaderEpoch = -1, metadata = '' }) => ({
          partitionIndex: partition,
          committedOffset: nextOffset,
          committedLeaderEpoch: leaderEpoch,
          committedMetadata: metadata,
        })),
      })),
    }
    const member = {
      generationIdOrMemberEpoch: group.generation ?? -1,
      memberId: group.memberId ?? '',
      groupInstanceId: group.instanceId,
    }
    const newest = positions.every(({ topicId }) => topicId) ? BY_TOPIC_ID : 5
    const wanted = this.enrolsImplicitly ? { minVersion: 5, maxVersion: newest } : { maxVersion: 3 }
    const commit = async (broker: Broker, signal: AbortSignal): Promise<number> => {
      const connection = this.#pool.connection(broker)
      const versions = await abortable(connection.ready(), signal)
      const version = versions.choose(apis.TxnOffsetCommit, wanted)
      // Before Kafka 2.5 the request cannot name the member, so the client has to find out whether it is stale.
      const namesMember = version >= 3
      if (!namesMember && group.memberId) {
        await this.#proveMembership(broker, group, signal)
        this.uncheckedMembers.set(`${group.memberId} ${group.generation}`, group)
      }
      const body = namesMember ? { ...request, ...member } : request
      const response = await connection.request(apis.TxnOffsetCommit, body, { ...wanted, signal })
      const codes = response.topics.flatMap((topic) => topic.partitions.map((each) => each.errorCode))
      if (codes.includes(ErrorCode.UNKNOWN_TOPIC_ID)) await this.#requireSameTopics(positions, action, signal)
      check(
        codes.map((code) => (STALE_MEMBER.has(code) ? ErrorCode.ILLEGAL_GENERATION : code)),
        action,
        groupId,
      )
      return version
    }
    const version = await this.#cluster.retry(
      action,
      (signal) =>
        this.#cluster.coordinators.use('group', groupId, (broker) => this.#watched(commit(broker, signal)), {
          signal,
        }),
      { signal },
    )
    // A later deletion takes the pending offsets with it, so one look after they are written is enough.
    if (version < BY_TOPIC_ID) await this.#requireSameTopics(positions, action, signal)
  }

  /**
   * A broker that cannot check members also lets a partition's next owner read its offset while a transaction
   * is about to move it. So such a transaction may commit only if its members' groups have not rebalanced.
   */
  async checkMembers(signal: AbortSignal): Promise<void> {
    const cluster = this.#cluster
    for (const group of this.uncheckedMembers.values()) {
      const attempt = (signal: AbortSignal): Promise<void> =>
        cluster.coordinators.use(
          'group',
          group.groupId,
          (broker) => this.#proveMembership(broker, group, signal),
          { signal },
        )
      await cluster.retry(`reach group "${group.groupId}"`, attempt, { signal }).catch((thrown: unknown) => {
        const error = asKafkaError(thrown)
        throw restate(error, error.message, { outcomeUnknown: false })
      })
    }
  }

  /** Gives the identity for the next transaction. */
  end(identity: ProducerIdentity, committed: boolean, signal: AbortSignal): Promise<ProducerIdentity> {
    const action = `${committed ? 'commit' : 'abort'} the transaction`
    const request = { transactionalId: this.#transactionalId, ...identity, committed }
    const versions = this.enrolsImplicitly ? { minVersion: 5, maxVersion: 5 } : { maxVersion: 3 }
    return this.#call(action, signal, async (broker, signal) => {
      const { errorCode, producerId, producerEpoch } = await this.#pool.request(
        broker,
        apis.EndTxn,
        request,
        { ...versions, signal },
      )
      if (errorCode === ErrorCode.NONE) return producerId < 0n ? identity : { producerId, producerEpoch }
      // A coordinator can lose its place, or give up waiting, after it has logged the outcome.
      throw brokerError(errorCode, action, { outcomeUnknown: MAYBE_LOGGED.has(errorName(errorCode)) })
    })
  }

  close(): void {
    this.#pool.close()
  }

  /** An offset that is committed by name would pass records of a new topic of that name. */
  async #requireSameTopics(
    positions: readonly Position[],
    action: string,
    signal: AbortSignal,
  ): Promise<void> {
    const cluster = this.#cluster
    const bound = positions.filter(({ topicId }) => topicId)
    if (bound.length === 0) return
    await cluster.reload([...new Set(bound.map(({ topic }) => topic))], { signal })
    const gone = bound.find(({ topic, topicId }) => cluster.metadata.topic(topic)?.id !== topicId)
    if (gone === undefined) return
    const { topic, partition } = gone
    const message = `Cannot ${action}: the topic of ${topic}-${partition} was deleted`
    throw new KafkaError('UNKNOWN_TOPIC_OR_PARTITION', message, { topic, partition, retriable: false })
  }

  /** With no transaction open, an abort changes nothing, and is refused as fenced only if the epoch is old. */
  async #proveOwnership(
    broker: Broker,
    identity: ProducerIdentity,
    action: string,
    signal: AbortSignal,
  ): Promise<void> {
    const request = { transactionalId: this.#transactionalId, ...identity, committed: false }
    const { errorCode } = await this.#pool.request(broker, apis.EndTxn, request, { maxVersion: 3, signal })
    if (errorCode !== ErrorCode.INVALID_TXN_STATE) check([errorCode], action)
  }

  /** A heartbeat checks the generation, and also renews the session, which leaves the commit time to land. */
  async #proveMembership(broker: Broker, group: GroupMetadata, signal: AbortSignal): Promise<void> {
    const { groupId, memberId, generation, instanceId: groupInstanceId } = group
    const request = { groupId, memberId: memberId ?? '', generationId: generation ?? -1, groupInstanceId }
    const { errorCode } = await this.#pool.request(broker, apis.Heartbeat, request, { maxVersion: 4, signal })
    if (errorCode !== ErrorCode.REBALANCE_IN_PROGRESS)
      check([errorCode], `add offsets of group "${groupId}" to the transaction`, groupId)
  }

  #call<T>(
    action: string,
    signal: AbortSignal,
    send: (broker: Broker, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { coordinators } = this.#cluster
    return this.#cluster.retry(
      action,
      (signal) =>
        coordinators.use(
          'transaction',
          this.#transactionalId,
          (broker) => this.#watched(send(broker, signal)),
          { signal },
        ),
      { signal },
    )
  }

  #watched<T>(attempt: Promise<T>): Promise<T> {
    return attempt.catch((error: KafkaError) => {
      this.hasStrayRequest ||= error.outcomeUnknown
      throw error
    })
  }
}

/** From this version on, TxnOffsetCommit names topics by their ids. */
const BY_TOPIC_ID = 6
/** That version's names for what the earlier ones call ILLEGAL_GENERATION. */
const STALE_MEMBER: ReadonlySet<number> = new Set([
  ErrorCode.STALE_MEMBER_EPOCH,
  ErrorCode.GROUP_ID_NOT_FOUND,
])

/** From this epoch on, the coordinator gives a new producer id instead of the next epoch. */
const LAST_EPOCH = 0x7ffe

/** Whether no other producer held the transactional id between these two identities. */
function follows(next: ProducerIdentity, { producerId, producerEpoch }: ProducerIdentity): boolean {
  if (producerEpoch >= LAST_EPOCH) return next.producerEpoch === 0
  return next.producerId === producerId && next.producerEpoch === producerEpoch + 1
}

const MAYBE_LOGGED = new Set([
  'NOT_COORDINATOR',
  'COORDINATOR_NOT_AVAILABLE',
  'REQUEST_TIMED_OUT',
  'UNKNOWN_SERVER_ERROR',
])

/** Throws the error that says most: a final one before a passing one, and a cause before its consequences. */
function check(errorCodes: number[], action: string, groupId?: string): void {
  const rank = (error: KafkaError): number =>
    error.code === 'OPERATION_NOT_ATTEMPTED' ? 2 : Number(error.retriable)
  const errors = [...new Set(errorCodes)]
    .filter((code) => code !== ErrorCode.NONE)
    .map((code) => brokerError(code, action, groupId === undefined ? {} : { groupId }))
  if (errors.length > 0) throw errors.sort((a, b) => rank(a) - rank(b))[0]
}
