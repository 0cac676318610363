import { expect, test } from 'vitest'
import { describeBoth, setUp } from './fixture.ts'

describeBoth('admin for operators', (library) => {
  const {
    AclOperationTypes: Operation,
    AclPermissionTypes: Permission,
    AclResourceTypes: Resource,
    ResourcePatternTypes: Pattern,
  } = library
  const resource = { resourceType: Resource.TOPIC, resourceName: 't', resourcePatternType: Pattern.LITERAL }
  const read = {
    principal: 'User:ann',
    host: '*',
    operation: Operation.READ,
    permissionType: Permission.ALLOW,
  }
  const write = { ...read, operation: Operation.WRITE }
  const any = {
    resourceType: Resource.ANY,
    resourcePatternType: Pattern.ANY,
    operation: Operation.ANY,
    permissionType: Permission.ANY,
  }

  async function withAdmin(cluster) {
    const parts = await setUp(library, cluster)
    return { ...parts, admin: await parts.open(parts.kafka.admin()) }
  }

  test('creates, describes and deletes ACLs', async () => {
    const { admin } = await withAdmin({ acls: [], trusted: true })
    expect(await admin.createAcls({ acl: [read, write].map((acl) => ({ ...resource, ...acl })) })).toBe(true)
    expect(await admin.describeAcls(any)).toEqual({ resources: [{ ...resource, acls: [read, write] }] })
    expect(await admin.describeAcls({ ...any, resourceName: 'other' })).toEqual({ resources: [] })
    const success = { errorCode: 0, errorMessage: null }
    const deleted = (...acls) => ({
      ...success,
      matchingAcls: acls.map((acl) => ({ ...success, ...resource, ...acl })),
    })
    expect(await admin.deleteAcls({ filters: [{ ...any, operation: Operation.READ }, any] })).toEqual({
      filterResponses: [deleted(read), deleted(read, write)],
    })
  })

  test.each([
    ['createAcls', { acl: [] }, { name: 'KafkaJSNonRetriableError', message: 'Empty ACL array' }],
    [
      'createAcls',
      { acl: [{ ...resource, ...read, host: undefined }] },
      { name: 'KafkaJSNonRetriableError' },
    ],
    [
      'createAcls',
      { acl: [{ ...resource, ...read, operation: Operation.ANY }] },
      // Kafka answers with an unknown error. The drop-in sees the fault first, and names it.
      { name: 'KafkaJSProtocolError' },
    ],
    [
      'createAcls',
      { acl: [{ ...resource, ...read, principal: 'ann' }] },
      { name: 'KafkaJSProtocolError', type: 'INVALID_REQUEST' },
    ],
    ['describeAcls', { ...any, operation: 99 }, { message: 'Invalid operation type 99' }],
    ['deleteAcls', { filters: [] }, { message: 'Empty ACL Filter array' }],
    [
      'alterPartitionReassignments',
      { topics: [{ topic: 't', partitionAssignment: [{ partition: 0, replicas: [-1] }] }] },
      { name: 'KafkaJSNonRetriableError' },
    ],
    ['listPartitionReassignments', { topics: [{ topic: 't' }] }, { name: 'KafkaJSNonRetriableError' }],
  ])('%s refuses %j', async (method, request, error) => {
    const { admin } = await withAdmin({ acls: [], trusted: true })
    await expect(admin[method](request)).rejects.toMatchObject(error)
  })

  test.each([
    [{}, 'SECURITY_DISABLED'],
    [{ acls: [] }, 'CLUSTER_AUTHORIZATION_FAILED'],
  ])('a cluster with %j answers %s', async (cluster, type) => {
    const { admin } = await withAdmin(cluster)
    await expect(admin.describeAcls(any)).rejects.toMatchObject({ name: 'KafkaJSProtocolError', type })
  })

  test('starts and lists reassignments, and says which were refused', async () => {
    const { admin, mock } = await withAdmin({
      nodes: 4,
      topics: { t: { partitions: 3, replicationFactor: 1 } },
    })
    await mock.node(4).stop()
    const move = (...lists) =>
      admin.alterPartitionReassignments({
        topics: [
          { topic: 't', partitionAssignment: lists.map((replicas, partition) => ({ partition, replicas })) },
        ],
      })
    expect(await move([4])).toBeUndefined()
    const moving = {
      topics: [
        {
          name: 't',
          partitions: [{ partition: 0, replicas: [4, 1], addingReplicas: [4], removingReplicas: [1] }],
        },
      ],
    }
    expect(await admin.listPartitionReassignments({})).toMatchObject(moving)
    expect(
      await admin.listPartitionReassignments({ topics: [{ topic: 't', partitions: [0, 1] }] }),
    ).toMatchObject(moving)
    const refusal = {
      name: 'KafkaJSAlterPartitionReassignmentsError',
      topic: 't',
      type: 'INVALID_REPLICA_ASSIGNMENT',
    }
    await expect(move([9], [1], [2, 2])).rejects.toMatchObject({
      name: 'KafkaJSAggregateError',
      errors: [0, 2].map((partition) => ({ ...refusal, partition })),
    })
    expect(mock.topic('t').partitions[1].replicas).toEqual([1])
  })
})
