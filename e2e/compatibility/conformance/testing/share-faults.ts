// Mistakes that a broker could make in share groups, one for each SHARE case.
import { ErrorCode, type RequestOf, type ResponseOf } from '@tidemark/shared'
import { after, type BrokerFault, type StagedFault, set, swapError, timersAt } from './broker-faults.ts'

type Acknowledged = RequestOf<'ShareAcknowledge'>['topics'][number]['partitions'][number]
type Answer = ResponseOf<'ShareFetch'>['responses'][number]['partitions'][number]

const [ACCEPT, RELEASE, REJECT, RENEW] = [1, 2, 3, 4]

const eachAcknowledged = (change: (partition: Acknowledged) => unknown): BrokerFault => ({
  request: {
    ShareAcknowledge: ({ topics }) => topics.flatMap(({ partitions }) => partitions).forEach(change),
  },
})

const eachAnswer = (change: (partition: Answer) => unknown): BrokerFault => ({
  response: {
    ShareFetch: ({ responses }) => responses.flatMap(({ partitions }) => partitions).forEach(change),
  },
})

const treats = (from: number, to: number): BrokerFault =>
  eachAcknowledged(({ acknowledgementBatches }) => {
    for (const batch of acknowledgementBatches)
      batch.acknowledgeTypes = batch.acknowledgeTypes.map((type) => (type === from ? to : type))
  })

const fetchesWith = (fields: Partial<RequestOf<'ShareFetch'>>): BrokerFault => ({
  request: { ShareFetch: (request) => set(request, fields) },
})

/** Reports a group setting as it was given, and acts on another value. */
function actsOn(name: string, value: string): BrokerFault {
  let given: string | null = null
  return {
    request: {
      IncrementalAlterConfigs({ resources }) {
        for (const config of resources.flatMap(({ configs }) => configs))
          if (config.name === name) [given, config.value] = [config.value, value]
      },
    },
    response: {
      DescribeConfigs({ results }) {
        for (const config of results.flatMap(({ configs }) => configs))
          if (config.name === name) config.value = given
      },
    },
  }
}

/** Hands out the given offsets whenever a fetch has none. */
const handsOut = (firstOffset: bigint, lastOffset: bigint, deliveryCount: number): BrokerFault =>
  eachAnswer(({ acquiredRecords }) => {
    if (acquiredRecords.length === 0) acquiredRecords.push({ firstOffset, lastOffset, deliveryCount })
  })

const countsFrom = (first: number): BrokerFault =>
  eachAnswer(({ acquiredRecords }) => acquiredRecords.map((range) => set(range, { deliveryCount: first })))

/** Never hands out a record for the second time. */
const neverRedelivers = (): BrokerFault =>
  eachAnswer((answer) =>
    set(answer, { acquiredRecords: answer.acquiredRecords.filter((each) => each.deliveryCount === 1) }),
  )

export const SHARE_FAULTS: StagedFault[] = [
  [
    'admits a share member without topics',
    'SHARE-01',
    /no subscription/,
    () => swapError('ShareGroupHeartbeat', 'INVALID_REQUEST', 'NONE'),
  ],
  ["ends share members' sessions early", 'SHARE-02', /silence/, () => timersAt(3)],
  [
    'gives each share member every partition',
    'SHARE-03',
    /two members/,
    () => ({
      response: {
        ShareGroupHeartbeat: (r) =>
          r.assignment?.topicPartitions.map((each) => set(each, { partitions: [0, 1] })),
      },
    }),
  ],
  [
    'does not fence share members',
    'SHARE-04',
    /later epoch/,
    () => swapError('ShareGroupHeartbeat', 'FENCED_MEMBER_EPOCH', 'NONE'),
  ],
  [
    'takes commits for a share group',
    'SHARE-05',
    /a commit/,
    () => swapError('OffsetCommit', 'GROUP_ID_NOT_FOUND', 'NONE'),
  ],
  ["frees a leaver's records", 'SHARE-06', /holder left/, () => handsOut(0n, 1n, 2)],
  [
    'ignores session epochs',
    'SHARE-07',
    /wrong epoch/,
    () => swapError('ShareFetch', 'INVALID_SHARE_SESSION_EPOCH', 'NONE'),
  ],
  [
    'drops the acknowledgements of a closing request',
    'SHARE-08',
    /after the close/,
    () => ({ request: { ShareAcknowledge: (r) => r.shareSessionEpoch === -1 && set(r, { topics: [] }) } }),
  ],
  ['keeps the locks of a closed connection', 'SHARE-09', /hung up/, neverRedelivers],
  ['hands a locked record to a second member', 'SHARE-10', /another member/, () => handsOut(0n, 2n, 1)],
  ['delivers rejected records again', 'SHARE-11', /after the verdicts/, () => treats(REJECT, RELEASE)],
  ['ends locks early', 'SHARE-12', /lock held/, () => timersAt(2)],
  ['takes a renewal for an acceptance', 'SHARE-13', /renewed lock ends/, () => treats(RENEW, ACCEPT)],
  [
    'renews where the group forbids it',
    'SHARE-14',
    /forbids/,
    () => actsOn('share.renew.acknowledge.enable', 'true'),
  ],
  [
    "ignores a group's delivery limit",
    'SHARE-15',
    /last delivery/,
    () => actsOn('share.delivery.count.limit', '10'),
  ],
  [
    'splits up failing batches too late',
    'SHARE-16',
    /delivery 4/,
    () => actsOn('share.delivery.count.limit', '10'),
  ],
  [
    "lets a member acknowledge another's record",
    'SHARE-17',
    /another's record/,
    () => swapError('ShareAcknowledge', 'INVALID_RECORD_STATE', 'NONE'),
  ],
  [
    'accepts malformed acknowledgements',
    'SHARE-18',
    /backward/,
    () => swapError('ShareAcknowledge', 'INVALID_REQUEST', 'NONE'),
  ],
  [
    'refuses acknowledgements below the start offset',
    'SHARE-19',
    /finished records/,
    () => ({
      response: {
        ShareAcknowledge({ responses }, { topics }) {
          if (topics[0]?.partitions[0]?.acknowledgementBatches[0]?.acknowledgeTypes[0] === RELEASE)
            responses[0]?.partitions.map((each) => set(each, { errorCode: ErrorCode.INVALID_RECORD_STATE }))
        },
      },
    }),
  ],
  [
    "hides the errors of a fetch's acknowledgements",
    'SHARE-20',
    /again/,
    () => eachAnswer((answer) => set(answer, { acknowledgeErrorCode: 0 })),
  ],
  ['ignores record-limit mode', 'SHARE-21', /exact/, () => fetchesWith({ shareAcquireMode: 0 })],
  [
    "ignores a group's limit on locks",
    'SHARE-22',
    /first fetch/,
    () => actsOn('share.partition.max.record.locks', '2000'),
  ],
  ['never holds a share fetch', 'SHARE-23', /nothing to acquire/, () => fetchesWith({ maxWaitMs: 0 })],
  [
    'leaves values out of dead letters',
    'SHARE-24',
    /dead letters/,
    () => actsOn('errors.deadletterqueue.copy.record.enable', 'false'),
  ],
  ['starts a share group where it was joined', 'SHARE-25', /first fetch/, () => handsOut(0n, 1n, 1)],
  [
    'treats a duration as earliest',
    'SHARE-26',
    /by_duration/,
    () => actsOn('share.auto.offset.reset', 'earliest'),
  ],
  [
    'starts an added partition at its end',
    'SHARE-27',
    /first fetch/,
    () => eachAnswer((answer) => set(answer, { acquiredRecords: [] })),
  ],
  [
    'always reads committed',
    'SHARE-28',
    /over an abort/,
    () => actsOn('share.isolation.level', 'read_committed'),
  ],
  [
    'never reads committed',
    'SHARE-29',
    /over an abort/,
    () => actsOn('share.isolation.level', 'read_uncommitted'),
  ],
  [
    'fails a share fetch below the log start',
    'SHARE-30',
    /after the deletion/,
    () =>
      eachAnswer(
        (answer) =>
          answer.acquiredRecords.length === 0 && set(answer, { errorCode: ErrorCode.OFFSET_OUT_OF_RANGE }),
      ),
  ],
  [
    'counts lag from the start offset alone',
    'SHARE-31',
    /after two records/,
    () => ({
      response: {
        DescribeShareGroupOffsets: ({ groups }) =>
          groups[0]?.topics[0]?.partitions.map(
            (each) => each.lag >= 0n && set(each, { lag: 6n - each.startOffset }),
          ),
      },
    }),
  ],
  [
    'resets a share group to offset 0',
    'SHARE-32',
    /position after it/,
    () => ({
      request: {
        AlterShareGroupOffsets: (r) => r.topics[0]?.partitions.map((each) => set(each, { startOffset: 0n })),
      },
    }),
  ],
  [
    'keeps offsets that it says it deleted',
    'SHARE-33',
    /position after deleting the offsets/,
    () => ({
      request: { DeleteShareGroupOffsets: (r) => set(r, { topics: [{ topicName: 'another' }] }) },
      ...swapError('DeleteShareGroupOffsets', 'UNKNOWN_TOPIC_OR_PARTITION', 'NONE'),
    }),
  ],
  ['forgets delivery counts with a leader', 'SHARE-34', /new leader/, () => countsFrom(1)],
  [
    'forgets share members with a coordinator',
    'SHARE-35',
    /new coordinator/,
    () =>
      after('moveCoordinator', (moved) => ({
        request: {
          ShareGroupHeartbeat: (r) => moved() && r.memberEpoch > 0 && set(r, { memberId: 'forgotten' }),
        },
      })),
  ],
]
