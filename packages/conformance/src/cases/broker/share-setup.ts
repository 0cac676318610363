// What the SHARE cases need, and the state that most of them start from.
import type { Group } from '../../probe/group.ts'
import type { Partition } from '../../probe/partition.ts'
import { configureGroup } from '../../probe/share-group.ts'
import { ShareMember } from '../../probe/share-member.ts'
import type { TopicOptions } from '../../probe/topics.ts'
import { equal } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import type { Needs } from './needs.ts'

export const EARLIEST = { 'share.auto.offset.reset': 'earliest' }
export const LOCK = 'share.record.lock.duration.ms'
const MIN_LOCK = 'group.share.min.record.lock.duration.ms'
export const SHORT_LOCKS: Needs = { settings: { [MIN_LOCK]: { max: 15_000 } } }

export interface Queue {
  group: Group
  log: Partition
  a: ShareMember
  b: ShareMember
}

/** Adds the needs that every share case has. */
export function shareCases(cases: BrokerCase[]): BrokerCase[] {
  return cases.map(({ needs, ...testCase }) => ({
    ...testCase,
    needs: {
      ...needs,
      apis: { ShareFetch: true, ...needs?.apis },
      features: { 'share.version': 1, ...needs?.features },
    },
  }))
}

/** A lock that a case can outwait, and that a busy broker does not outlast by accident. */
export function shortLockMs(t: CaseContext): number {
  return Math.max(6000, t.setting(MIN_LOCK))
}

export function values(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `v${index}`)
}

/** Two members of a new group that reads from the beginning, on a log with batches of the given sizes. */
export async function queue(
  t: CaseContext,
  batchSizes: number[],
  config: Record<string, string | number> = {},
  topic: TopicOptions = {},
): Promise<Queue> {
  const [log, group] = [await t.topic(topic), await t.group()]
  await log.append(...batchSizes.map(values))
  await configureGroup(group, { ...EARLIEST, ...config })
  return {
    group,
    log,
    a: await new ShareMember(group, log).join(),
    b: await new ShareMember(group, log).join(),
  }
}

/** The same, with one batch of `count` records, all of which the first member holds. */
export async function held(
  t: CaseContext,
  count: number,
  config?: Record<string, string | number>,
  topic?: TopicOptions,
): Promise<Queue> {
  const made = await queue(t, [count], config, topic)
  await made.a.takes('the first fetch', [count === 1 ? '0#1' : `0-${count - 1}#1`])
  return made
}

/** Fetches until the leader has fixed where the group starts, and requires that nothing is delivered. */
export async function startAtEnd(t: CaseContext, member: ShareMember, check: string): Promise<void> {
  // Until then the response does not name the partition.
  const read = async (): Promise<unknown> => {
    const { error, acquired, leaderId } = await member.fetch({ shareSessionEpoch: 0 })
    return error === 'NONE' && leaderId !== undefined ? acquired : null
  }
  equal(check, await t.time.poll(read, (acquired) => acquired !== null), [])
}
