import { type ApiName, errorName } from '@tidemark/shared'
import type { SecuredCluster } from './secured-cluster.ts'

export type Step = [api: ApiName, request: object, version?: number]

/** Texts, addresses, sizes of disks, times, and what depends on the history of a cluster. */
const VARYING =
  /[eE]rrorMessage$|^(throttleTimeMs|port|clusterId|logDir|totalBytes|usableBytes|producerId|lastTimestamp|transactionStartTimeMs|configs|heartbeatIntervalMs)$/

/** A response with errors by name, topic ids by their topic's name, and lists in one order. */
function comparable(value: unknown, names: ReadonlyMap<string, string>, key = ''): unknown {
  if (typeof value === 'number' && /errorCode$/i.test(key)) return errorName(value)
  if (typeof value === 'bigint') return String(value)
  if (key === 'topicId') return names.get(value as string) ?? (/^A+$/.test(value as string) ? 'none' : 'some')
  if (Buffer.isBuffer(value)) return `${value.length} bytes`
  if (Array.isArray(value))
    return value
      .map((item) => comparable(item, names))
      .sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)))
  if (typeof value !== 'object' || value === null) return value
  const fields = Object.entries(value).filter(([name]) => !VARYING.test(name))
  return Object.fromEntries(fields.map(([name, field]) => [name, comparable(field, names, name)]))
}

/** Topic ids by name. */
export async function topicIds(cluster: SecuredCluster): Promise<Record<string, string>> {
  const { topics } = await cluster.send(null, 'Metadata', { topics: null })
  return Object.fromEntries(topics.map(({ name, topicId }: Record<string, string>) => [name, topicId]))
}

/** Sends each step, and gives the answers by the step's place and API. `settles` waits for each change to show. */
export async function answersTo(
  cluster: SecuredCluster,
  user: string | null,
  steps: Step[],
  settles = false,
): Promise<Record<string, unknown>> {
  const names = new Map(Object.entries(await topicIds(cluster)).map(([name, id]) => [id, name]))
  const answers: Record<string, unknown> = {}
  for (const [index, [api, request, version]] of steps.entries()) {
    answers[`${index} ${api} ${version ?? ''}`] = comparable(
      await cluster.send(user, api, request, version),
      names,
    )
    if (settles && !/^(Describe|List)/.test(api)) await cluster.settle()
  }
  return answers
}
