import {
  checkOptions,
  integer,
  invalidArgument,
  MAX_OFFSET,
  optionalSignal,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import { checkTopicName } from '../cluster/cluster.ts'

export const flag: v.GenericSchema = v.optional(v.boolean())
export const offsetSchema: v.GenericSchema = v.pipe(v.bigint(), v.minValue(0n), v.maxValue(MAX_OFFSET))
export const topicNames: v.GenericSchema = v.array(v.string())
export const partitionEntries: v.ObjectEntries = {
  topic: v.string(),
  partition: integer(0),
}

/** Checks a call's named arguments and its options, of which `signal` is always one. */
export function checkCall(
  method: string,
  values: Record<string, [schema: v.GenericSchema, value: unknown]>,
  options: unknown,
  optionEntries: v.ObjectEntries = {},
): void {
  for (const [name, [schema, value]] of Object.entries(values))
    checkOptions(method, v.object({ [name]: schema }), { [name]: value })
  checkOptions(method, v.strictObject({ signal: optionalSignal, ...optionEntries }), options)
}

export function checkTopics(method: string, names: readonly string[]): void {
  for (const name of names) checkTopicName(name)
  checkDistinct(method, names)
}

export function checkPartitions(method: string, partitions: readonly TopicPartition[]): void {
  for (const { topic } of partitions) checkTopicName(topic)
  checkDistinct(method, partitions.map(partitionKey))
}

function checkDistinct(method: string, names: readonly string[]): void {
  const seen = new Set<string>()
  for (const name of names) {
    if (seen.has(name)) throw invalidArgument(`${method}: "${name}" is named twice`)
    seen.add(name)
  }
}
