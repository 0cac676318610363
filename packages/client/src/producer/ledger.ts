import type { KafkaError } from '@tidemark/shared'
import type { BatchListener } from '../metrics/recorder.ts'
import { SpareBuffers } from './spare-buffers.ts'

/** A producer's counters since it was made, and what it holds now. */
export interface ProducerMetrics {
  recordsSent: number
  recordsFailed: number
  batchesSent: number
  /** The size of the acknowledged batches, after compression. */
  bytesSent: number
  /** How often a batch was sent again. */
  retries: number
  /** The size of the unacknowledged batches, before compression. */
  bufferedBytes: number
  /** Records that are not in a batch yet, for want of room, metadata or their serializer. */
  waitingRecords: number
  requestsInFlight: number
}

/** The accounts that the parts of one producer keep together. */
export class Ledger implements ProducerMetrics {
  recordsSent = 0
  recordsFailed = 0
  batchesSent = 0
  bytesSent = 0
  retries = 0
  bufferedBytes = 0
  waitingRecords = 0
  /** An estimate of the memory that the waiting records hold. */
  waitingBytes = 0
  requestsInFlight = 0
  /** Rises with each `flush`. A record belongs to the round in which it was sent. */
  round = 0
  /** The first failure since this was last cleared; it dooms a transaction. */
  failure: KafkaError | undefined
  /** The failures since closing began, which `close` reports. */
  unflushed: { recordCount: number; first?: KafkaError; outcomeUnknown: boolean } | undefined
  readonly spareBuffers: SpareBuffers = new SpareBuffers()
  batchSettled: BatchListener | undefined

  failed(recordCount: number, error: KafkaError): void {
    this.recordsFailed += recordCount
    this.failure ??= error
    // ABORTED means that the caller withdrew the record.
    if (this.unflushed === undefined || error.code === 'ABORTED') return
    this.unflushed.recordCount += recordCount
    this.unflushed.first ??= error
    this.unflushed.outcomeUnknown ||= error.outcomeUnknown
  }

  beginClosing(): void {
    this.unflushed ??= { recordCount: 0, outcomeUnknown: false }
  }

  metrics(): ProducerMetrics {
    const { round, failure, unflushed, waitingBytes, spareBuffers, batchSettled, ...metrics } = this
    return metrics
  }
}
