// The rules of each API are compared with real Kafka in e2e/compatibility/access.
import { apis, errorName, oauthBearerMechanism, plainMechanism } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { errorsOf, produceRequest, startRig } from '../../testing/wire-rig.ts'

const allow = (user, operation, resourceType, resourceName) => ({
  principal: `User:${user}`,
  operation,
  resourceType,
  resourceName,
})
const everyAcl = {
  resourceTypeFilter: 1,
  resourceNameFilter: null,
  patternTypeFilter: 1,
  principalFilter: null,
  hostFilter: null,
  operation: 1,
  permissionType: 1,
}

test('without an authorizer, the ACL requests say how to get one', async () => {
  const { errorCode, errorMessage } = await (await startRig()).send(apis.DescribeAcls, everyAcl)
  expect([errorName(errorCode), errorMessage]).toEqual([
    'SECURITY_DISABLED',
    expect.stringContaining('"acls"'),
  ])
})

test('a denied record is not stored, and a denied topic is not created', async () => {
  const rig = await startRig({ acls: [allow('ANONYMOUS', 'describe', 'topic', '*')] })
  expect((await rig.produce(rig.batch(['a']))).error).toBe('TOPIC_AUTHORIZATION_FAILED')
  expect(errorsOf((await rig.send(apis.Metadata, { topics: [{ name: 'new' }] })).topics)).toEqual([
    'TOPIC_AUTHORIZATION_FAILED',
  ])
  expect([rig.contents(), rig.cluster.topics()]).toEqual([[], ['t']])
})

test('a transactional batch needs Write on its transactional id', async () => {
  const rig = await startRig({ acls: [allow('ANONYMOUS', 'write', 'topic', 't')] })
  const batch = rig.batch(['a'], { producerId: 1n, producerEpoch: 0, baseSequence: 0, transactional: true })
  expect((await rig.produce(batch, { transactionalId: 'x' })).error).toBe(
    'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
  )
})

test.each([
  ['a password', plainMechanism('ann', 'secret'), 'NONE'],
  ['a token that names its user', oauthBearerMechanism(() => 'ann'), 'NONE'],
  ["another user's token", oauthBearerMechanism(() => 'bob'), 'TOPIC_AUTHORIZATION_FAILED'],
])('the principal comes from %s', async (_what, sasl, expected) => {
  const rig = await startRig({
    sasl: { users: { ann: 'secret' }, tokens: (user) => ({ user }) },
    acls: [allow('ann', 'write', 'topic', 't')],
  })
  const { responses } = await rig.run(
    rig.connect(1, { sasl }).request(apis.Produce, produceRequest(rig.batch(['a'])), { version: 11 }),
  )
  expect(errorsOf(responses[0].partitionResponses)).toEqual([expected])
})

test.each([
  [{ trusted: true }],
  [{ config: { 'super.users': 'User:root; User:ANONYMOUS' } }],
  [{ config: { 'allow.everyone.if.no.acl.found': true } }],
])('%j lets a client without ACLs write', async (options) => {
  const rig = await startRig({ acls: [], ...options })
  expect((await rig.produce(rig.batch(['a']))).error).toBe('NONE')
})

test('a pattern matches only topics that the member may describe, and takes up a new right in time', async () => {
  const rights = [
    allow('ANONYMOUS', 'read', 'group', 'g'),
    allow('ANONYMOUS', 'read', 'topic', 't'),
    allow('ANONYMOUS', 'alter', 'cluster', undefined),
  ]
  const rig = await startRig({
    topics: { t: 1, t2: 1 },
    acls: rights,
    config: { 'group.consumer.regex.refresh.interval.ms': 10_000 },
  })
  await rig.send(apis.FindCoordinator, { coordinatorKeys: ['g'] })
  const member = { groupId: 'g', memberId: 'm' }
  const joined = await rig.send(apis.ConsumerGroupHeartbeat, {
    ...member,
    rebalanceTimeoutMs: 1000,
    subscribedTopicRegex: 't.*',
    topicPartitions: [],
  })
  expect(joined.assignment.topicPartitions).toMatchObject([{ topicId: rig.cluster.topic('t').id }])
  const creation = {
    resourceType: 2,
    resourceName: 't2',
    resourcePatternType: 3,
    principal: 'User:*',
    host: '*',
    operation: 3,
    permissionType: 3,
  }
  await rig.send(apis.CreateAcls, { creations: [creation] })
  await rig.cluster.advanceTime(10_000)
  const later = await rig.send(apis.ConsumerGroupHeartbeat, { ...member, memberEpoch: joined.memberEpoch })
  expect(later.assignment.topicPartitions).toHaveLength(2)
})

test.each([
  [{ acls: [allow('ann', 'read', 'topic', undefined)] }, 'option "acls.0.resourceName" must be given'],
  [{ acls: [{ ...allow('ann', 'read', 'topic', 't'), principal: 'ann' }] }, 'such as User:ann'],
  [{ config: { 'authorizer.class.name': 'com.example.Ranger' } }, 'cannot run a Java class'],
  [{ config: { 'ssl.principal.mapping.rules': 'RULE:(/x/' } }, 'must be a list of DEFAULT and RULE'],
])('refuses %j', async (options, message) => {
  await expect(startRig(options)).rejects.toThrow(message)
})
