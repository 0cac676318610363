// Mistakes that a Kafka-compatible broker could make, each with the case and the check that must catch it.
import type { BrokerControls } from '@tidemark/conformance'
import {
  ErrorCode,
  type ErrorCodeName,
  NO_BYTES,
  placeBatch,
  type RecordBatch,
  type RequestOf,
  type ResponseOf,
  readBatches,
  sealBatch,
} from '@tidemark/shared'
import type { Tampering } from './tampering.ts'

export interface BrokerFault extends Tampering {
  controls?(honest: BrokerControls): BrokerControls
}

type Commit = RequestOf<'OffsetCommit'>['topics'][number]['partitions'][number]
type Fetched = ResponseOf<'Fetch'>['responses'][number]['partitions'][number]
type FetchedOffset = ResponseOf<'OffsetFetch'>['groups'][number]['topics'][number]['partitions'][number]

export const set = <T extends object>(message: T, fields: Partial<T>): T => Object.assign(message, fields)

const eachCommit = (change: (partition: Commit) => unknown): BrokerFault => ({
  request: { OffsetCommit: ({ topics }) => topics.flatMap(({ partitions }) => partitions).forEach(change) },
})

const eachOffset = (change: (partition: FetchedOffset) => unknown): BrokerFault => ({
  response: {
    OffsetFetch: ({ groups }) =>
      groups
        .flatMap(({ topics }) => topics)
        .flatMap(({ partitions }) => partitions)
        .forEach(change),
  },
})

const eachFetched = (change: (partition: Fetched) => unknown): BrokerFault => ({
  response: { Fetch: ({ responses }) => responses.flatMap(({ partitions }) => partitions).forEach(change) },
})

const eachFetchedLog = (change: (batches: RecordBatch[]) => RecordBatch[]): BrokerFault =>
  eachFetched((partition) => {
    partition.records = Buffer.concat(
      change(readBatches(partition.records ?? NO_BYTES)).map(({ bytes }) => bytes),
    )
  })

/** Answers `to` wherever an API's response would say `from`. */
export function swapError(
  api: keyof NonNullable<Tampering['response']>,
  from: ErrorCodeName,
  to: ErrorCodeName,
): BrokerFault {
  function swap(value: unknown): void {
    if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return
    if ('errorCode' in value && value.errorCode === ErrorCode[from]) value.errorCode = ErrorCode[to]
    Object.values(value).forEach(swap)
  }
  return { response: { [api]: swap } }
}

/** Commits succeed whatever generation they name. */
function noGenerationFencing(): BrokerFault {
  let current = -1
  return {
    response: {
      JoinGroup: ({ generationId }) => {
        current = generationId
      },
    },
    request: { OffsetCommit: (request) => set(request, { generationIdOrMemberEpoch: current }) },
  }
}

/** Behaves until a control has been used. */
export function after(
  control: 'moveCoordinator' | 'restartNode',
  stage: (hasHappened: () => boolean) => BrokerFault,
): BrokerFault {
  let hasHappened = false
  return {
    ...stage(() => hasHappened),
    controls: (honest) => ({
      ...honest,
      async [control](...args: never[]) {
        await (honest[control] as (...args: never[]) => unknown)(...args)
        hasHappened = true
      },
    }),
  }
}

/** Runs the broker's timers at another speed than the clock that it shows. */
export const timersAt = (speed: number): BrokerFault => ({
  controls: ({ now: _, ...honest }) => ({
    ...honest,
    advanceTime: (ms) => honest.advanceTime?.(Math.ceil(ms * speed)),
  }),
})

export type StagedFault = [fault: string, caseId: string, check: RegExp, stage: () => BrokerFault]

export const BROKER_FAULTS: StagedFault[] = [
  ['stores offsets one too high', 'COMMIT-01', /stored offset/, () => eachCommit((p) => p.committedOffset++)],
  [
    'lets anyone reset a live group',
    'COMMIT-04',
    /memberless/,
    () => swapError('OffsetCommit', 'UNKNOWN_MEMBER_ID', 'NONE'),
  ],
  ['does not fence generations', 'COMMIT-06', /generation/, noGenerationFencing],
  [
    'ignores instance ids',
    'COMMIT-07',
    /instance id/,
    () => ({ request: { OffsetCommit: (r) => set(r, { groupInstanceId: null }) } }),
  ],
  [
    'takes commits before the sync',
    'COMMIT-09',
    /new generation/,
    () => swapError('OffsetCommit', 'REBALANCE_IN_PROGRESS', 'NONE'),
  ],
  [
    'counts metadata in bytes',
    'COMMIT-13',
    /two-byte/,
    () =>
      eachCommit((p) =>
        set(p, { committedMetadata: Buffer.from(p.committedMetadata ?? '').toString('latin1') }),
      ),
  ],
  ['drops metadata', 'COMMIT-14', /first entry/, () => eachCommit((p) => set(p, { committedMetadata: '' }))],
  [
    'never moves an offset back',
    'COMMIT-15',
    /after committing 3/,
    () => {
      let highest = 0n
      return eachCommit((p) => {
        if (p.committedOffset > highest) highest = p.committedOffset
        p.committedOffset = highest
      })
    },
  ],
  [
    'keeps offsets in 32 bits',
    'COMMIT-15',
    /after committing 1099511627776/,
    () => eachCommit((p) => set(p, { committedOffset: BigInt.asIntN(32, p.committedOffset) })),
  ],
  [
    'forgets leader epochs',
    'COMMIT-17',
    /epoch/,
    () => eachCommit((p) => set(p, { committedLeaderEpoch: -1 })),
  ],
  [
    'answers 0 when nothing is stored',
    'FETCH-01',
    /without a commit/,
    () => eachOffset((p) => p.committedOffset === -1n && set(p, { committedOffset: 0n })),
  ],
  [
    'takes a null topic list for an empty one',
    'FETCH-03',
    /^all offsets$/,
    () => ({
      request: { OffsetFetch: (r) => r.groups.map((group) => set(group, { topics: group.topics ?? [] })) },
    }),
  ],
  [
    'ignores require_stable',
    'FETCH-06',
    /pending partition/,
    () => ({ request: { OffsetFetch: (r) => set(r, { requireStable: false }) } }),
  ],
  [
    'loses offsets on failover',
    'STORE-12',
    /offset after a move/,
    () => after('moveCoordinator', (moved) => eachOffset((p) => moved() && set(p, { committedOffset: -1n }))),
  ],
  [
    'loses members on restart',
    'STORE-12',
    /heartbeat after a restart/,
    () =>
      after('restartNode', (restarted) => ({
        request: { Heartbeat: (r) => restarted() && set(r, { memberId: 'forgotten' }) },
      })),
  ],
  [
    'renumbers what compaction leaves',
    'COMPACT-02',
    /cleaned log/,
    () =>
      eachFetchedLog((batches) =>
        batches.map((batch) => {
          if (batch.baseOffset === 3n) placeBatch(batch, 2n, batch.leaderEpoch)
          return batch
        }),
      ),
  ],
  [
    'cleans despite the lag',
    'COMPACT-04',
    /younger than the lag/,
    () => {
      const isLag = ({ name }: { name: string }): boolean => name === 'min.compaction.lag.ms'
      return {
        request: {
          IncrementalAlterConfigs: (r) =>
            r.resources[0]?.configs.filter(isLag).map((config) => set(config, { value: '0' })),
        },
        response: {
          DescribeConfigs: (r) =>
            r.results[0]?.configs.filter(isLag).map((config) => set(config, { value: '3600000' })),
        },
      }
    },
  ],
  [
    'drops a tombstone at once',
    'COMPACT-06',
    /after one cleaning/,
    () => eachFetchedLog((batches) => batches.filter(({ deleteHorizon }) => !deleteHorizon)),
  ],
  [
    'shrinks the bounds of a thinned batch',
    'COMPACT-07',
    /thinned batch/,
    () =>
      eachFetchedLog((batches) =>
        batches.map((batch) =>
          batch.recordCount === 1 && batch.lastOffsetDelta === 2
            ? sealBatch(batch.bytes, { ...batch, lastOffsetDelta: 1 })
            : batch,
        ),
      ),
  ],
  [
    'hides emptied batches',
    'COMPACT-08',
    /base offsets/,
    () => eachFetchedLog((batches) => batches.filter(({ recordCount }) => recordCount > 0)),
  ],
  ['expires offsets early', 'EXPIRE-01', /was gone/, () => timersAt(1.2)],
  ['expires offsets late', 'EXPIRE-01', /still there/, () => timersAt(0.7)],
  [
    "expires a live group's offsets",
    'EXPIRE-04',
    /subscribed topic/,
    () => ({
      request: {
        JoinGroup: (r) =>
          r.protocols.map((protocol) =>
            set(protocol, { metadata: Buffer.from('000000000000ffffffff', 'hex') }),
          ),
      },
    }),
  ],
  [
    'deletes a group that has members',
    'DELETE-03',
    /with a member/,
    () => swapError('DeleteGroups', 'NON_EMPTY_GROUP', 'NONE'),
  ],
  [
    'deletes one record too many',
    'DELETE-05',
    /up to 2/,
    () => ({ request: { DeleteRecords: (r) => r.topics[0]?.partitions.map((p) => p.offset++) } }),
  ],
  [
    'never tells a member to rejoin',
    'GROUP-12',
    /once another joins/,
    () => swapError('Heartbeat', 'REBALANCE_IN_PROGRESS', 'NONE'),
  ],
  [
    'lets a replaced static member carry on',
    'GROUP-13',
    /old member/,
    () => swapError('Heartbeat', 'FENCED_INSTANCE_ID', 'NONE'),
  ],
  [
    'moves a partition before it is given up',
    'NEXT-04',
    /still lists both/,
    () => ({
      request: { ConsumerGroupHeartbeat: (r) => r.topicPartitions && set(r, { topicPartitions: [] }) },
    }),
  ],
  [
    'takes commits with a stale member epoch',
    'NEXT-08',
    /future epoch/,
    () => swapError('OffsetCommit', 'STALE_MEMBER_EPOCH', 'NONE'),
  ],
  [
    'commits the offsets of an aborted transaction',
    'TXN-01',
    /after an abort/,
    () => ({ request: { EndTxn: (r) => set(r, { committed: true }) } }),
  ],
  [
    'does not fence members in transactions',
    'TXN-05',
    /unknown group/,
    () => ({
      request: {
        TxnOffsetCommit: (r) =>
          set(r, { generationIdOrMemberEpoch: -1, memberId: '', groupInstanceId: null }),
      },
    }),
  ],
  [
    'lets a zombie produce',
    'TXN-08',
    /Produce/,
    () => swapError('Produce', 'INVALID_PRODUCER_EPOCH', 'NONE'),
  ],
  [
    'ignores the isolation level',
    'TXN-11',
    /read_committed/,
    () => ({ request: { Fetch: (r) => set(r, { isolationLevel: 0 }) } }),
  ],
  [
    'omits the aborted transactions',
    'TXN-12',
    /read_committed/,
    () => eachFetched((p) => set(p, { abortedTransactions: [] })),
  ],
  [
    'looks for times strictly after',
    'LIST-02',
    /time \+100/,
    () => ({
      request: { ListOffsets: (r) => r.topics[0]?.partitions.map((p) => p.timestamp >= 0n && p.timestamp++) },
    }),
  ],
  [
    'is silent about a fetch out of range',
    'LIST-05',
    /beyond the end/,
    () => swapError('Fetch', 'OFFSET_OUT_OF_RANGE', 'NONE'),
  ],
  [
    'ignores the leader epoch of a fetch',
    'LIST-06',
    /three APIs/,
    () => ({
      request: { Fetch: (r) => r.topics[0]?.partitions.map((p) => set(p, { currentLeaderEpoch: -1 })) },
    }),
  ],
  [
    'never holds a fetch',
    'WIRE-14',
    /its wait/,
    () => ({ request: { Fetch: (r) => set(r, { maxWaitMs: 0 }) } }),
  ],
  [
    'stores retries twice',
    'WIRE-16',
    /retry of batch 5/,
    () => ({
      request: {
        Produce: (r) =>
          r.topicData[0]?.partitionData.map(({ records }) =>
            readBatches(records ?? NO_BYTES).map((batch) =>
              sealBatch(batch.bytes, { ...batch, producerId: -1n, producerEpoch: -1, baseSequence: -1 }),
            ),
          ),
      },
    }),
  ],
]
