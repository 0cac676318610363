import { expect } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { uniqueName } from '../../support/kafka/index.ts'
import type { Driver, Incoming, Member, Outgoing } from './driver.ts'

/** Every pairing of client and broker must observe exactly `expected`, which is what real Kafka gives. */
export interface Scenario {
  name: string
  run(client: Driver, group: string): Promise<unknown>
  expected: unknown
}

/** Creates a topic with a new name and waits until its leaders answer. */
export async function newTopic(
  client: Driver,
  partitions = 1,
  config?: Record<string, string>,
): Promise<string> {
  const topic = uniqueName('topic')
  await client.createTopic(topic, partitions, config)
  await eventually(() => client.bounds(topic))
  return topic
}

/** One record for each letter. */
export function letters(text: string, partition = 0): Outgoing[] {
  return [...text].map((value) => ({ partition, value }))
}

/** A member's records once it has `count` of them, by partition and then in order of arrival. */
export async function received(member: Member, count: number): Promise<Incoming[]> {
  await eventually(() => expect(member.records.length).toBeGreaterThanOrEqual(count))
  return member.records.toSorted((a, b) => a.partition - b.partition)
}

/** Records as `a@0 b@1`. */
export function brief(records: Incoming[]): string {
  return records.map(({ value, offset }) => `${value}@${offset}`).join(' ')
}

export async function offsetsOf(client: Driver, group: string, topic: string): Promise<number[]> {
  return (await client.committed(group, topic)).map(({ offset }) => offset)
}

export function failureOf(client: Driver, attempt: Promise<unknown>): Promise<string> {
  return attempt.then(() => 'no error', client.errorName)
}
