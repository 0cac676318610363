import { type Bytes, checkOptions } from '@tidemark/shared'
import { abortable, type CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { closedError } from '../network/connection-pool.ts'
import { Intake } from './intake.ts'
import type { ProducerMetrics } from './ledger.ts'
import { type ProducerOptions, producerSchema, producerSettings } from './producer-options.ts'
import type { ProducerRecord, Receipt } from './producer-record.ts'
import { IdempotentSession, plainSession } from './producer-session.ts'
import { Sender } from './sender.ts'

/** What records can be sent through: a producer or a transaction. */
export interface RecordSink<
  K = Bytes,
  V = Bytes,
  Offset extends bigint | null = bigint,
  R = ProducerRecord<K, V>,
> {
  /** Resolves when the record is stored. Records of one partition are stored in call order, awaited or not. */
  send(record: R, options?: CallOptions): Promise<Receipt<Offset>>
  /**
   * Gives the receipts in the order of the records. A malformed record fails the call with nothing
   * sent. Any later failure is a `SendManyError`, which holds each record's fate.
   */
  sendMany(records: Iterable<R>, options?: CallOptions): Promise<Receipt<Offset>[]>
}

/** Sends records in batches, by default idempotently and to all in-sync replicas. */
export interface Producer<
  K = Bytes,
  V = Bytes,
  Offset extends bigint | null = bigint,
  R = ProducerRecord<K, V>,
> extends RecordSink<K, V, Offset, R>,
    AsyncDisposable {
  /** Sends what lingers, and resolves when every earlier send has settled. Failures go to those sends. */
  flush(options?: CallOptions): Promise<void>
  metrics(): ProducerMetrics
  /** Waits for every send, and closes. It then rejects if one of those sends has failed. */
  close(): Promise<void>
}

export function createProducer<K = Bytes, V = Bytes>(
  cluster: Cluster,
  options: ProducerOptions<K, V> = {},
): Producer<K, V> {
  checkOptions('producer', producerSchema, options)
  const settings = producerSettings('producer', cluster.settings, options)
  const session = settings.idempotent
    ? new IdempotentSession(cluster, settings.deliveryTimeoutMs)
    : plainSession
  const sender = new Sender(cluster, settings, session)
  let closing: Promise<void> | undefined
  const close = (): Promise<void> => {
    closing ??= sender.close().finally(() => {
      unregister()
      // A failure is reported once, so that a later call in a clean-up does not throw it again.
      closing = Promise.resolve()
    })
    return closing
  }
  const unregister = cluster.register('producer', close, () => sender.ledger.beginClosing())
  const intake = new Intake(cluster, sender, settings.maxBufferedBytes, options)
  const closed = (): Promise<never> => Promise.reject(closedError('producer'))
  // Offsets are null only with `acks: 0`, for which `Client.producer` declares them so.
  return {
    send: (record, call) => (closing ? closed() : (intake.send(record, call) as Promise<Receipt>)),
    sendMany: (records, call) =>
      closing ? closed() : (intake.sendMany(records, call) as Promise<Receipt[]>),
    flush: (call) => abortable(sender.flush(), call?.signal),
    metrics: () => sender.ledger.metrics(),
    close,
    [Symbol.asyncDispose]: close,
  }
}
