// A request of every API that needs a right, and users who each have one right. No request changes anything.
import type { AclOperation, NewAcl } from '@tidemark/shared'
import type { Step } from './comparison.ts'

type Rights = Omit<NewAcl, 'principal'>[]

const TYPES = ['topic', 'group', 'transactional-id'] as const
const ON_NAMES: AclOperation[] = [
  'all',
  'read',
  'write',
  'create',
  'delete',
  'alter',
  'describe',
  'describe-configs',
  'alter-configs',
]
const ON_CLUSTER: AclOperation[] = [
  'create',
  'delete',
  'alter',
  'describe',
  'describe-configs',
  'alter-configs',
  'cluster-action',
  'idempotent-write',
]
/** Everyone may use the group and the transactional id `free`, so that the check after theirs is reached. */
const FREE: Rights = TYPES.slice(1).map((resourceType) => ({
  operation: 'all',
  resourceType,
  resourceName: 'free',
}))

const onMine = (operation: AclOperation, more: Partial<NewAcl> = {}): Rights =>
  TYPES.map((resourceType) => ({
    operation,
    resourceType,
    resourceName: 'mine',
    patternType: 'prefixed',
    ...more,
  }))

export const USERS: Record<string, Rights> = {
  nothing: [],
  ...Object.fromEntries(ON_NAMES.map((operation) => [operation, [...FREE, ...onMine(operation)]])),
  ...Object.fromEntries(
    ON_CLUSTER.map((operation) => [
      `cluster-${operation}`,
      [...FREE, { operation, resourceType: 'cluster' }],
    ]),
  ),
  'all-but-describe': [...onMine('all'), ...onMine('describe', { permission: 'deny' })],
  'denied-by-wildcard': [
    ...onMine('write'),
    ...onMine('write', { permission: 'deny', patternType: 'literal', resourceName: '*' }),
  ],
  'from-elsewhere': onMine('all', { host: '192.0.2.1' }),
  'from-this-range': onMine('read', { host: '127.0.0.0/8' }),
}

const NAMES = ['mine', 'mine-missing', 'theirs', 'theirs-missing']
const UNKNOWN_ID = 'AAAAAAAAAAAAAAAAAAAAAQ'

export function guardedRequests(ids: Record<string, string>, user: string): Step[] {
  const named = (rest: object): object[] => NAMES.map((name) => ({ name, ...rest }))
  const byId = (rest: object): object[] =>
    [ids.mine, ids.theirs, UNKNOWN_ID].map((topicId) => ({ topicId, ...rest }))
  const asTopic = (key: string, rest: object): object[] => NAMES.map((name) => ({ [key]: name, ...rest }))
  // Partition 9 does not exist, which is told only after the rights are checked.
  const absent = { partitions: [{ partitionIndex: 9, partition: 9, offset: 0n }] }
  const first = { partitions: [{ partitionIndex: 0, partition: 0, timestamp: -1n, partitionMaxBytes: 1000 }] }
  // Kafka fails a share fetch that names an unknown id with UNKNOWN_SERVER_ERROR.
  const shared = byId({ partitions: [{ partitionIndex: 9 }] }).slice(0, 2)
  const fetch = { maxBytes: 1000, sessionEpoch: -1 }
  const resources = [
    ...NAMES.map((resourceName) => ({ resourceType: 2, resourceName })),
    { resourceType: 4, resourceName: '' },
    ...['mine', 'theirs'].map((resourceName) => ({ resourceType: 32, resourceName })),
  ].map((resource) => ({ ...resource, configurationKeys: null }))
  const anyAcl = {
    resourceTypeFilter: 2,
    resourceNameFilter: 'none',
    patternTypeFilter: 1,
    principalFilter: null,
    hostFilter: null,
    operation: 1,
    permissionType: 1,
  }
  const groups = ['mine', 'theirs']
  const operations = {
    includeAuthorizedOperations: true,
    includeTopicAuthorizedOperations: true,
    includeClusterAuthorizedOperations: true,
  }
  const stranger = { producerId: 999_999n, producerEpoch: 0 }
  const ofGroup = (groupId: string): Step[] => [
    ['FindCoordinator', { key: groupId }, 3],
    ['JoinGroup', { groupId, memberId: 'm', sessionTimeoutMs: 1 }],
    ['SyncGroup', { groupId, memberId: 'm' }, 3],
    ['Heartbeat', { groupId, memberId: 'm' }],
    ['LeaveGroup', { groupId, members: [{ memberId: 'm' }] }],
    ['ConsumerGroupHeartbeat', { groupId, memberId: 'm', memberEpoch: 5, subscribedTopicNames: ['mine'] }],
    ['ShareGroupHeartbeat', { groupId, memberId: 'm', memberEpoch: 5, subscribedTopicNames: ['mine'] }],
    ['OffsetCommit', { groupId, topics: named(absent) }, 9],
    ['OffsetCommit', { groupId, topics: byId(absent) }, 10],
    ['OffsetFetch', { groupId, topics: named({ partitionIndexes: [0] }) }, 1],
    ['OffsetFetch', { groupId, topics: null }, 7],
    ['OffsetFetch', { groups: [{ groupId, topics: named({ partitionIndexes: [0] }) }] }, 9],
    ['OffsetFetch', { groups: [{ groupId, topics: byId({ partitionIndexes: [0] }) }] }, 10],
    ['OffsetDelete', { groupId, topics: named(absent) }],
    ['TxnOffsetCommit', { transactionalId: 'free', groupId, ...stranger, topics: named(absent) }, 3],
    ['AddOffsetsToTxn', { transactionalId: 'free', groupId, ...stranger }],
    ['ShareAcknowledge', { groupId, memberId: 'm', shareSessionEpoch: 5 }],
  ]
  return [
    ['Produce', { acks: 1, topicData: named({ partitionData: [{ index: 9, records: null }] }) }, 11],
    ['Produce', { acks: 1, topicData: byId({ partitionData: [{ index: 9, records: null }] }) }, 13],
    ['Fetch', { ...fetch, topics: asTopic('topic', first) }, 12],
    ['Fetch', { ...fetch, topics: byId(first) }, 17],
    ['Fetch', { ...fetch, replicaId: 7, topics: asTopic('topic', absent) }, 12],
    ['ListOffsets', { replicaId: -1, topics: named(first) }],
    ['OffsetForLeaderEpoch', { topics: asTopic('topic', first) }],
    ['DeleteRecords', { topics: named(absent) }],
    ['DescribeProducers', { topics: named({ partitionIndexes: [0] }) }],
    ['Metadata', { topics: named({}), allowAutoTopicCreation: false, ...operations }, 10],
    ['Metadata', { topics: byId({ name: null }), allowAutoTopicCreation: false }, 12],
    ['Metadata', { topics: [{ name: 'mine illegal' }, { name: 'theirs illegal' }] }, 12],
    ['Metadata', { topics: [{ name: 'theirs' }] }, 0],
    ['Metadata', { topics: null }, 12],
    ['DescribeTopicPartitions', { topics: named({}), responsePartitionLimit: 100 }],
    ['DescribeTopicPartitions', { topics: [], responsePartitionLimit: 100 }],
    ['DescribeCluster', operations],
    [
      'CreateTopics',
      { topics: named({ numPartitions: 1, replicationFactor: 1 }), validateOnly: true, timeoutMs: 10_000 },
    ],
    [
      'CreatePartitions',
      { topics: named({ count: 2, assignments: null }), validateOnly: true, timeoutMs: 10_000 },
    ],
    ['DeleteTopics', { topicNames: ['mine-missing', 'theirs-missing'], timeoutMs: 10_000 }, 5],
    ['DescribeConfigs', { resources }],
    ['IncrementalAlterConfigs', { resources, validateOnly: true }],
    ['AlterConfigs', { resources: resources.slice(0, 4), validateOnly: true }],
    ['ListConfigResources', { resourceTypes: [4] }],
    ['FindCoordinator', { keyType: 0, coordinatorKeys: groups }],
    ['FindCoordinator', { keyType: 1, coordinatorKeys: groups }],
    ...[...groups, 'free'].flatMap(ofGroup),
    ['DescribeGroups', { groups, ...operations }],
    ['ConsumerGroupDescribe', { groupIds: groups }],
    ['ShareGroupDescribe', { groupIds: groups }],
    ['ListGroups', {}],
    ['DeleteGroups', { groupsNames: ['mine-missing', 'theirs-missing'] }],
    ['ShareFetch', { groupId: 'mine-share', memberId: user, topics: shared }],
    ['ShareFetch', { groupId: 'free', memberId: user, topics: shared }],
    [
      'DescribeShareGroupOffsets',
      {
        groups: ['mine-share', 'theirs', 'free'].map((groupId) => ({
          groupId,
          topics: [{ topicName: 'theirs', partitions: [0] }],
        })),
      },
    ],
    ...['mine', 'theirs'].flatMap((id): Step[] => [
      ['AlterShareGroupOffsets', { groupId: id, topics: asTopic('topicName', absent) }],
      ['DeleteShareGroupOffsets', { groupId: id, topics: asTopic('topicName', {}) }],
      ['InitProducerId', { transactionalId: id, transactionTimeoutMs: 0 }],
      ['EndTxn', { transactionalId: id, ...stranger }],
    ]),
    ['InitProducerId', { transactionalId: null }],
    [
      'AddPartitionsToTxn',
      { v3AndBelowTransactionalId: 'free', v3AndBelowTopics: named({ partitions: [0] }) },
      3,
    ],
    [
      'AddPartitionsToTxn',
      { transactions: [{ transactionalId: 'free', ...stranger, topics: named({ partitions: [9] }) }] },
      4,
    ],
    ['WriteTxnMarkers', { markers: [{ ...stranger, topics: named({ partitionIndexes: [9] }) }] }],
    ['DescribeTransactions', { transactionalIds: ['mine-known', 'theirs-known'] }],
    ['ListTransactions', {}],
    ['DescribeAcls', anyAcl],
    [
      'CreateAcls',
      {
        creations: [
          { resourceType: 2, resourceName: '', resourcePatternType: 3, operation: 3, permissionType: 3 },
        ],
      },
    ],
    ['DeleteAcls', { filters: [anyAcl] }],
    ['DescribeClientQuotas', { components: [{ entityType: 'user', match: 'none' }] }],
    ['AlterClientQuotas', { entries: [{ entity: [{ entityType: 'user', entityName: 'none' }] }] }],
    ['DescribeUserScramCredentials', { users: [{ name: 'read' }] }],
    ['AlterUserScramCredentials', { deletions: [{ name: 'none', mechanism: 1 }] }],
    ['ListPartitionReassignments', { topics: null }],
    ['AlterPartitionReassignments', { topics: [{ name: 'mine', partitions: [{ replicas: null }] }] }],
    ['ElectLeaders', { topicPartitions: [{ topic: 'mine', partitions: [0] }] }],
    ['DescribeLogDirs', { topics: [{ topic: 'mine', partitions: [0] }] }],
    ['AlterReplicaLogDirs', { dirs: [{ path: '/none', topics: [{ name: 'mine', partitions: [0] }] }] }],
    [
      'UpdateFeatures',
      { featureUpdates: [{ feature: 'group.version', maxVersionLevel: 1 }], validateOnly: true },
    ],
  ]
}
