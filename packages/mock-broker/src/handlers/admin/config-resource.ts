// How the admin APIs name what has settings.
import { KafkaError, topicNameProblem } from '@tidemark/shared'
import type { RequestSubjects } from '../handler.ts'
import { invalidRequest } from '../outcome.ts'

export const RESOURCE = { topic: 2, broker: 4, brokerLogger: 8, clientMetrics: 16, group: 32 } as const

export interface Resource {
  resourceType: number
  resourceName: string
}

export function resourceKey({ resourceType, resourceName }: Resource): string {
  return `${resourceType} ${resourceName}`
}

export function checkTopicName(name: string): void {
  const problem = topicNameProblem(name)
  if (problem !== null)
    throw new KafkaError('INVALID_TOPIC_EXCEPTION', `The topic name is illegal: ${problem}`)
}

export function checkNamed({ resourceName }: Resource): void {
  if (resourceName === '') throw invalidRequest('This kind of resource needs a name')
}

/** A broker answers only for its own settings. */
export function checkOwnId({ resourceName }: Resource, nodeId: number): void {
  if (!/^[-+]?\d+$/.test(resourceName) || Number(resourceName) !== nodeId)
    throw invalidRequest(`This is node ${nodeId}, not "${resourceName}"`)
}

export function unknownType({ resourceType }: Resource): KafkaError {
  return invalidRequest(`Resources of type ${resourceType} have no such settings`)
}

export function refuseAll(resources: Resource[], errorCode: number): (Resource & { errorCode: number })[] {
  return resources.map(({ resourceType, resourceName }) => ({ resourceType, resourceName, errorCode }))
}

export function resourceSubjects({ resources }: { resources: Resource[] }): RequestSubjects {
  const named = (type: number): string[] =>
    resources.filter(({ resourceType }) => resourceType === type).map(({ resourceName }) => resourceName)
  return { topics: named(RESOURCE.topic), groupIds: named(RESOURCE.group) }
}
