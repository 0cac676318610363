import { apis, ErrorCode, type KafkaError } from '@tidemark/shared'
import { asKafkaError, brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { PartitionQueue, ProducerIdentity, Sequencing } from './partition-queue.ts'

/** What a session may do to the producer that it serves. */
export interface SessionHost {
  /** Aborts when the producer has closed. */
  readonly signal: AbortSignal
  wake(): void
  failAll(error: KafkaError): void
}

/** Says under which identity batches are written, and when a partition may be written to. */
export interface ProducerSession {
  readonly sequencing: Sequencing
  readonly transactionalId: string | null
  readonly maxProduceVersion: number
  readonly identity: ProducerIdentity | undefined
  /** If the answer is no, the session works on it and then wakes the host. */
  admits(queue: PartitionQueue, host: SessionHost): boolean
}

/** Version 13 names topics by id. */
export const MAX_PRODUCE_VERSION = 12

export const plainSession: ProducerSession = {
  sequencing: 'none',
  transactionalId: null,
  maxProduceVersion: MAX_PRODUCE_VERSION,
  identity: undefined,
  admits: () => true,
}

/** Gets a producer id on first use, and another when a partition has used up its epochs. */
export class IdempotentSession implements ProducerSession {
  readonly sequencing = 'idempotent'
  readonly transactionalId = null
  readonly maxProduceVersion = MAX_PRODUCE_VERSION
  identity: ProducerIdentity | undefined
  readonly #cluster: Cluster
  readonly #timeoutMs: number
  #asking = false

  constructor(cluster: Cluster, timeoutMs: number) {
    this.#cluster = cluster
    this.#timeoutMs = timeoutMs
  }

  admits(queue: PartitionQueue, host: SessionHost): boolean {
    if (this.identity !== undefined && this.identity !== queue.spentIdentity) return true
    if (!this.#asking) void this.#ask(host)
    return false
  }

  async #ask(host: SessionHost): Promise<void> {
    const action = 'get a producer id'
    const attempt = async (signal: AbortSignal): Promise<ProducerIdentity> => {
      const request = { transactionalId: null, transactionTimeoutMs: -1, producerId: -1n, producerEpoch: -1 }
      // Asking twice only leaves an id unused.
      const response = await this.#cluster.requestAny(apis.InitProducerId, request, { maxVersion: 4, signal })
      if (response.errorCode === ErrorCode.NONE) return response
      const forbidden = response.errorCode === ErrorCode.CLUSTER_AUTHORIZATION_FAILED
      const errorMessage = forbidden
        ? 'this user may not write idempotently; grant that, or set "idempotent" to false'
        : null
      throw brokerError(response.errorCode, action, { errorMessage })
    }
    this.#asking = true
    try {
      this.identity = await this.#cluster.retry(action, attempt, {
        timeoutMs: this.#timeoutMs,
        signal: host.signal,
      })
    } catch (error) {
      // After a time-out, each record still has its own deadline.
      if (!asKafkaError(error).retriable) host.failAll(asKafkaError(error))
    }
    this.#asking = false
    host.wake()
  }
}
