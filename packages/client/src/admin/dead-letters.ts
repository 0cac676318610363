import { invalidOption, nonEmptyText, optionalInteger } from '@tidemark/shared'
import * as v from 'valibot'
import type { Cluster } from '../cluster/cluster.ts'
import * as deadLetters from '../retry/dead-letters.ts'
import * as replay from '../retry/replay.ts'
import { checkCall, flag, offsetSchema, partitionEntries } from './arguments.ts'

const selection: v.ObjectEntries = { topic: v.optional(v.string()), limit: optionalInteger(1) }
const bytes = v.nullable(v.custom(ArrayBuffer.isView, 'must be bytes or null'))
const letter = v.object({
  ...partitionEntries,
  offset: offsetSchema,
  replayed: flag,
  discarded: flag,
  error: v.string(),
  record: v.object({
    ...partitionEntries,
    offset: offsetSchema,
    timestampMs: v.pipe(v.number(), v.integer()),
    key: bytes,
    value: bytes,
    headers: v.array(v.object({ key: v.string(), value: bytes })),
  }),
})

export async function listDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: deadLetters.ListDeadLettersOptions = {},
): Promise<deadLetters.DeadLetter[]> {
  checkCall('listDeadLetters', { groupId: [nonEmptyText, groupId] }, options, {
    ...selection,
    includeReplayed: flag,
  })
  return deadLetters.listDeadLetters(cluster, groupId, options)
}

export async function replayDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: replay.ReplayDeadLettersOptions = {},
): Promise<number> {
  checkSelection('replayDeadLetters', groupId, options)
  return replay.replayDeadLetters(cluster, groupId, options)
}

export async function discardDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: replay.ReplayDeadLettersOptions = {},
): Promise<number> {
  checkSelection('discardDeadLetters', groupId, options)
  return replay.discardDeadLetters(cluster, groupId, options)
}

function checkSelection(method: string, groupId: string, options: replay.ReplayDeadLettersOptions): void {
  const entries = { ...selection, letters: v.optional(v.array(letter)) }
  checkCall(method, { groupId: [nonEmptyText, groupId] }, options, entries)
  if (options.letters !== undefined && (options.topic ?? options.limit) !== undefined)
    throw invalidOption(method, 'option "letters" cannot go with "topic" or "limit"')
}
