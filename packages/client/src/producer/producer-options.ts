import {
  type Bytes,
  COMPRESSIONS,
  type Compression,
  invalidOption,
  optionalInteger,
  withMethods,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { ClientSettings } from '../cluster/client-options.ts'
import type { Serializer } from '../serde/serde.ts'
import { PARTITIONERS, type Partitioner, type PartitionerName } from './partitioners.ts'

/** The options of `client.producer`. */
export interface ProducerOptions<K = Bytes, V = Bytes> {
  /** Who must have a record before it counts as sent: `'all'` in-sync replicas (default), the leader, or nobody. */
  acks?: 'all' | -1 | 1 | 0
  /** Lets the broker drop resent duplicates. Default `true`, which needs `acks: 'all'`. */
  idempotent?: boolean
  /** Default `'none'`. */
  compression?: Compression
  /** How long a batch waits for more records. Default 0: it takes those of the same turn of the event loop. */
  lingerMs?: number
  /** How long a send may take, waiting and retries included. Default 60000. */
  deliveryTimeoutMs?: number
  /** Makes `close` give up after this long with no acknowledgement. By default each send gets its whole `deliveryTimeoutMs`. */
  closeTimeoutMs?: number
  /**
   * The size of a full batch, before compression. A larger record travels alone.
   * Default 256 KiB, and up to 1 MiB while a partition is slow to acknowledge.
   */
  maxBatchBytes?: number
  /** The most that unacknowledged batches may hold. Default 32 MiB. */
  maxBufferedBytes?: number
  /** What a send does while the buffer is full. Default `'wait'`, in call order. */
  whenFull?: 'wait' | 'reject'
  /** Once the sends that wait hold this much, further calls are refused. Default: a quarter of Node's heap limit. */
  maxWaitingBytes?: number
  /** Default `'murmur2'`, which places keys as Kafka's Java client does. */
  partitioner?: PartitionerName | Partitioner
  /** Overrides the client's option of this name. */
  autoCreateTopics?: boolean
  key?: Serializer<K>
  value?: Serializer<V>
}

export interface ProducerSettings
  extends Required<Omit<ProducerOptions, 'acks' | 'closeTimeoutMs' | 'partitioner' | 'key' | 'value'>> {
  closeTimeoutMs: number | undefined
  /** The size of a full batch while its partition keeps up. */
  usualBatchBytes: number
  acks: -1 | 1 | 0
  partitioner: Partitioner
}

/** The options that transactional producers have too. */
export const commonProducerSchema: v.ObjectEntries = {
  compression: v.optional(v.picklist(COMPRESSIONS)),
  lingerMs: optionalInteger(0),
  deliveryTimeoutMs: optionalInteger(1),
  closeTimeoutMs: optionalInteger(0),
  maxBatchBytes: optionalInteger(1, 64 * 1024 * 1024),
  maxBufferedBytes: optionalInteger(1, Number.MAX_SAFE_INTEGER),
  whenFull: v.optional(v.picklist(['wait', 'reject'])),
  maxWaitingBytes: optionalInteger(1, Number.MAX_SAFE_INTEGER),
  partitioner: v.optional(v.union([v.picklist(Object.keys(PARTITIONERS)), v.function()])),
  autoCreateTopics: v.optional(v.boolean()),
  key: v.optional(withMethods('serialize')),
  value: v.optional(withMethods('serialize')),
}

export const producerSchema: v.GenericSchema = v.strictObject({
  ...commonProducerSchema,
  acks: v.optional(v.picklist(['all', -1, 1, 0])),
  idempotent: v.optional(v.boolean()),
})

export function producerSettings(
  owner: string,
  client: ClientSettings,
  options: ProducerOptions<never, never>,
): ProducerSettings {
  const { acks: wanted = 'all', lingerMs = 0, deliveryTimeoutMs = 60_000, partitioner = 'murmur2' } = options
  const acks = wanted === 'all' ? -1 : wanted
  if (options.idempotent && acks !== -1)
    throw invalidOption(owner, `option "idempotent" needs "acks" to be 'all'`)
  if (lingerMs >= deliveryTimeoutMs)
    throw invalidOption(owner, 'option "lingerMs" must be less than "deliveryTimeoutMs"')
  return {
    acks,
    idempotent: options.idempotent ?? acks === -1,
    compression: options.compression ?? 'none',
    lingerMs,
    deliveryTimeoutMs,
    closeTimeoutMs: options.closeTimeoutMs,
    maxBatchBytes: options.maxBatchBytes ?? 1024 * 1024,
    usualBatchBytes: options.maxBatchBytes ?? 256 * 1024,
    maxBufferedBytes: options.maxBufferedBytes ?? 32 * 1024 * 1024,
    whenFull: options.whenFull ?? 'wait',
    maxWaitingBytes: options.maxWaitingBytes ?? Math.floor(heapLimitBytes() / 4),
    partitioner: typeof partitioner === 'function' ? partitioner : PARTITIONERS[partitioner],
    autoCreateTopics: options.autoCreateTopics ?? client.autoCreateTopics,
  }
}

function heapLimitBytes(): number {
  return process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit
}
