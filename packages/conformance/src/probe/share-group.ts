// Requests about a share group as a whole: its settings, its members and its start offsets.
import { type ErrorCodeName, errorName, type ResponseOf } from '@tidemark/shared'
import { equal, present } from '../run/verdict.ts'
import type { Group, Place } from './group.ts'

const GROUP_RESOURCE = 32
const [SET, DELETE] = [0, 1]

/** Changes a group's settings, and waits until every node reports them. */
export async function configureGroup(
  { probe, id, settings }: Group,
  config: Record<string, string | number>,
): Promise<void> {
  const resource = { resourceType: GROUP_RESOURCE, resourceName: id }
  const configs = Object.entries(config).map(([name, value]) => ({
    name,
    configOperation: SET,
    value: String(value),
  }))
  for (const { name } of configs) settings.add(name)
  const { responses } = await probe.send(probe.anyNode, 'IncrementalAlterConfigs', {
    resources: [{ ...resource, configs }],
  })
  equal('changing the settings of a group', errorName(responses[0]?.errorCode ?? -1), 'NONE')
  for (const nodeId of probe.nodeIds) {
    const read = async (): Promise<unknown[]> => {
      const resources = [{ ...resource, configurationKeys: configs.map(({ name }) => name) }]
      const [result] = (await probe.send(nodeId, 'DescribeConfigs', { resources }, { untraced: true }))
        .results
      return configs.map(({ name }) => result?.configs.find((entry) => entry.name === name)?.value)
    }
    await probe.time.eventually(
      `the group's settings on node ${nodeId}`,
      read,
      configs.map(({ value }) => value),
    )
  }
}

export async function deleteGroupSettings({ probe, id, settings }: Group): Promise<ErrorCodeName> {
  if (settings.size === 0) return 'NONE'
  const configs = Array.from(settings, (name) => ({ name, configOperation: DELETE, value: null }))
  const resources = [{ resourceType: GROUP_RESOURCE, resourceName: id, configs }]
  const { responses } = await probe.send(probe.anyNode, 'IncrementalAlterConfigs', { resources })
  return errorName(responses[0]?.errorCode ?? -1)
}

export async function describeShareGroup({
  probe,
  id,
  coordinator,
}: Group): Promise<ResponseOf<'ShareGroupDescribe'>['groups'][number]> {
  const { groups } = await probe.send(coordinator, 'ShareGroupDescribe', { groupIds: [id] })
  return present('the group in the ShareGroupDescribe response', groups[0])
}

/** The stored start offset and the lag. Without `named`, the request asks for all of the group's partitions. */
export async function sharePosition(
  { probe, id: groupId, coordinator }: Group,
  { topic: topicName, partition }: Place,
  named = true,
): Promise<{ startOffset: number; lag: number } | undefined> {
  const topics = named ? [{ topicName, partitions: [partition] }] : null
  const { groups } = await probe.send(coordinator, 'DescribeShareGroupOffsets', {
    groups: [{ groupId, topics }],
  })
  equal("describing a share group's offsets", errorName(groups[0]?.errorCode ?? -1), 'NONE')
  const found = groups[0]?.topics
    .find((each) => each.topicName === topicName)
    ?.partitions.find(({ partitionIndex }) => partitionIndex === partition)
  return found && { startOffset: Number(found.startOffset), lag: Number(found.lag) }
}

/** The error of the request, or else of the partition. */
export async function alterShareOffset(group: Group, place: Place, offset: number): Promise<ErrorCodeName> {
  const partitions = [{ partitionIndex: place.partition, startOffset: BigInt(offset) }]
  const request = { groupId: group.id, topics: [{ topicName: place.topic, partitions }] }
  const { errorCode, responses } = await group.probe.send(
    group.coordinator,
    'AlterShareGroupOffsets',
    request,
  )
  return errorName(
    errorCode || present('the partition in the response', responses[0]?.partitions[0]).errorCode,
  )
}

/** The error of the request, or else of the topic. */
export async function deleteShareOffsets(group: Group, place: Place): Promise<ErrorCodeName> {
  const request = { groupId: group.id, topics: [{ topicName: place.topic }] }
  const { errorCode, responses } = await group.probe.send(
    group.coordinator,
    'DeleteShareGroupOffsets',
    request,
  )
  return errorName(errorCode || present('the topic in the response', responses[0]).errorCode)
}
