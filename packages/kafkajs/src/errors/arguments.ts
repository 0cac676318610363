// Checks of what a program passes in. kafkajs throws a `KafkaJSNonRetriableError` for these.
import { inspect } from 'node:util'
import { KafkaJSNonRetriableError } from './classes.ts'

export function demand(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new KafkaJSNonRetriableError(problem)
}

export function checkName(what: string, name: unknown): string {
  if (typeof name === 'string' && name !== '') return name
  throw new KafkaJSNonRetriableError(`Invalid ${what} ${inspect(name)}: it must be a non-empty string`)
}

export function checkList<T>(what: string, list: readonly T[] | undefined): readonly T[] {
  demand(Array.isArray(list), `Invalid ${what}: it must be an array`)
  return list
}

/** Numeric strings pass, because programs take partitions from the keys of an object. */
export function checkPartition(partition: unknown): number {
  if (/^\d+$/.test(String(partition))) return Number(partition)
  throw new KafkaJSNonRetriableError(`Invalid partition ${inspect(partition)}: it must be a whole number`)
}

/** An offset given as a string, a number or a Long. Where `least` is -2, -2 is the log's start and -1 its end. */
export function checkOffset(offset: unknown, least: 0n | -1n | -2n = 0n): bigint {
  if (!/^-?\d+$/.test(String(offset))) {
    throw new KafkaJSNonRetriableError(`Invalid offset ${inspect(offset)}: it must be a whole number`)
  }
  const value = BigInt(String(offset))
  if (value < least)
    throw new KafkaJSNonRetriableError(`Invalid offset ${value}: it must be ${least} or more`)
  return value
}
