// What operators' tools send, valid and slightly invalid, in an order in which each step sees the changes before it.
import type { Step } from './comparison.ts'

const acl = (more: object): object => ({
  resourceType: 2,
  resourceName: 'op',
  resourcePatternType: 3,
  principal: 'User:op',
  host: '*',
  operation: 3,
  permissionType: 3,
  ...more,
})
const filter = (more: object): object => ({
  resourceTypeFilter: 1,
  resourceNameFilter: null,
  patternTypeFilter: 1,
  principalFilter: 'User:op',
  hostFilter: null,
  operation: 1,
  permissionType: 1,
  ...more,
})

const ACLS: Step[] = [
  [
    'CreateAcls',
    {
      creations: [
        {},
        {},
        { resourceName: 'o', resourcePatternType: 4 },
        { resourceName: '*' },
        { resourceName: '*', resourcePatternType: 4 },
        { resourceType: 3, permissionType: 2 },
        { host: '10.0.0.0/8' },
        { resourceType: 7, operation: 13 },
        { resourceType: 5, operation: 15 },
      ].map(acl),
    },
  ],
  ...[
    { resourceName: '' },
    { resourceType: 4 },
    { principal: 'op' },
    { host: '' },
    { host: '10.0.0.0/33' },
    { host: 'a/8' },
  ].map((bad): Step => ['CreateAcls', { creations: [acl(bad), acl({})] }]),
  ...[
    {},
    { resourceNameFilter: 'op' },
    { resourceNameFilter: 'op', patternTypeFilter: 2 },
    { patternTypeFilter: 2 },
    { patternTypeFilter: 4 },
    { resourceTypeFilter: 3 },
    { hostFilter: '*' },
    { operation: 2 },
    { permissionType: 2 },
    { principalFilter: 'User:*' },
  ].map((more): Step => ['DescribeAcls', filter(more)]),
  [
    'DeleteAcls',
    {
      filters: [
        { resourceNameFilter: 'op', patternTypeFilter: 2, resourceTypeFilter: 2 },
        { resourceNameFilter: 'op' },
        { operation: 4 },
      ].map(filter),
    },
  ],
  ['DescribeAcls', filter({}), 1],
]

const entity = (names: object): object[] =>
  Object.entries(names).map(([entityType, entityName]) => ({ entityType, entityName }))
const quota = (names: object, key: string, value: number, remove = false): object => ({
  entity: entity(names),
  ops: [{ key, value, remove }],
})
const component = (entityType: string, matchType: number, match: string | null = null): object => ({
  entityType,
  matchType,
  match,
})

const QUOTAS: Step[] = [
  [
    'AlterClientQuotas',
    {
      entries: [
        quota({ user: 'op' }, 'producer_byte_rate', 1000),
        quota({ user: 'op', 'client-id': null }, 'request_percentage', 0.5),
        quota({ user: null, 'client-id': 'op' }, 'controller_mutation_rate', 1.5),
        quota({ 'client-id': 'op' }, 'consumer_byte_rate', 5),
        quota({ ip: '192.0.2.1' }, 'connection_creation_rate', 7),
        quota({ user: 'a' }, 'producer_byte_rate', 0),
        quota({ user: 'b' }, 'producer_byte_rate', 1.5),
        quota({ user: 'c' }, 'connection_creation_rate', 1),
        quota({ user: 'd' }, 'unknown', 1, true),
        quota({ user: 'e', ip: '192.0.2.1' }, 'producer_byte_rate', 1),
        quota({ user: '' }, 'producer_byte_rate', 1),
        quota({ ip: '192.0.2.2' }, 'connection_creation_rate', 2 ** 31),
        quota({ group: 'g' }, 'producer_byte_rate', 1),
        quota({}, 'producer_byte_rate', 1),
      ],
    },
  ],
  [
    'AlterClientQuotas',
    { entries: [1, 2].map((value) => quota({ user: 'twice' }, 'producer_byte_rate', value)) },
  ],
  ['AlterClientQuotas', { entries: [quota({ user: 'dry' }, 'producer_byte_rate', 1)], validateOnly: true }],
  ['AlterClientQuotas', { entries: [quota({ 'client-id': 'op' }, 'consumer_byte_rate', 0, true)] }],
  ...[
    [],
    [component('user', 0, 'op')],
    [component('user', 1)],
    [component('user', 2)],
    [component('user', 2), component('client-id', 2)],
    [component('ip', 2)],
    [component('user', 0)],
    [component('user', 1, 'op')],
    [component('user', 3)],
    [component('group', 2)],
    [component('', 2)],
    [component('user', 2), component('user', 2)],
    [component('user', 2), component('ip', 2)],
  ].flatMap((components) =>
    [true, false].map((strict): Step => ['DescribeClientQuotas', { components, strict }]),
  ),
]

const secret = (name: string, mechanism = 1, iterations = 4096): object => ({
  name,
  mechanism,
  iterations,
  salt: Buffer.from('s'),
  saltedPassword: Buffer.alloc(32),
})
const users = (...names: string[]): Step => [
  'DescribeUserScramCredentials',
  { users: names.map((name) => ({ name })) },
]

const SCRAM: Step[] = [
  [
    'AlterUserScramCredentials',
    {
      upsertions: [
        secret('op'),
        secret(''),
        secret('a', 3),
        secret('b', 1, 4095),
        secret('c', 1, 16_385),
        secret('d'),
        secret('d', 2),
      ],
      deletions: [secret('e')],
    },
  ],
  ['AlterUserScramCredentials', { upsertions: [secret('op', 2, 8192)] }],
  users('op', 'd', 'e', 'e'),
  ['AlterUserScramCredentials', { deletions: [secret('op')] }],
  users(),
]

const move = (name: string, partitionIndex: number, replicas: number[] | null): Step => [
  'AlterPartitionReassignments',
  { topics: [{ name, partitions: [{ partitionIndex, replicas }] }] },
]
const places = [
  { topic: 'mine', partitions: [0, 9] },
  { topic: 'none', partitions: [0] },
]

const REPLICAS: Step[] = [
  ...[[1], [], [1, 1], [2], [-1], null].map((replicas) => move('mine', 0, replicas)),
  move('mine', 9, [1]),
  move('none', 0, [1]),
  ['ListPartitionReassignments', { topics: [{ name: 'mine', partitionIndexes: [0, 9] }, { name: 'none' }] }],
  ['ElectLeaders', { topicPartitions: places }, 0],
  ['ElectLeaders', { electionType: 1, topicPartitions: places }],
  ['ElectLeaders', { topicPartitions: null }],
  ['DescribeLogDirs', { topics: places }],
  ['DescribeLogDirs', { topics: [] }],
]

const feature = (name: string, maxVersionLevel: number, upgradeType = 1, version?: number): Step => [
  'UpdateFeatures',
  { featureUpdates: [{ feature: name, maxVersionLevel, upgradeType }], validateOnly: true },
  version,
]

const FEATURES: Step[] = [
  feature('group.version', 1),
  feature('group.version', 1, 1, 1),
  feature('group.version', 2),
  feature('group.version', 2, 1, 1),
  feature('group.version', 0),
  feature('group.version', 0, 2),
  feature('transaction.version', 1),
  feature('transaction.version', 1, 3),
  feature('transaction.version', -1, 2),
  feature('transaction.version', 2, 9),
  feature('unknown.version', 1),
  feature('unknown.version', 0, 2),
]

export const OPERATOR_REQUESTS: Step[] = [...ACLS, ...QUOTAS, ...SCRAM, ...REPLICAS, ...FEATURES]

/** For a producer with the transactional id `op` that has a transaction open on partition 0 of the topic `hanging`. */
export function transactionRequests(producerId: bigint): Step[] {
  const producers: Step = [
    'DescribeProducers',
    { topics: ['hanging', 'none', 'not legal'].map((name) => ({ name, partitionIndexes: [0, 9] })) },
  ]
  const marker = (producerEpoch: number, coordinatorEpoch: number, transactionVersion = 0): Step => [
    'WriteTxnMarkers',
    {
      markers: [
        {
          producerId,
          producerEpoch,
          coordinatorEpoch,
          transactionVersion,
          topics: [{ name: 'hanging', partitionIndexes: [0, 9] }],
        },
      ],
    },
  ]
  return [
    producers,
    ['DescribeTransactions', { transactionalIds: ['op', 'mine-known', 'none', ''] }],
    ...[
      {},
      { stateFilters: ['Ongoing', 'Nonsense'] },
      { stateFilters: ['Nonsense'] },
      { producerIdFilters: [producerId] },
      { durationFilter: 3_600_000n },
      { transactionalIdPattern: '.*known' },
      { transactionalIdPattern: 'known' },
      { transactionalIdPattern: '(' },
    ].map((request): Step => ['ListTransactions', request]),
    marker(0, 3, 2),
    marker(0, 3),
    producers,
    marker(0, 2),
    marker(1, 3),
    producers,
  ]
}
