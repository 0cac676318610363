// Gathers the evidence of a finished run, and prints what it shows.
import { join } from 'node:path'
import type { Admin } from '@tidemark/client'
import { brokenPromises, judge, judgeCopies, LOG_PROMISES, type Receipts, type Verdict } from './checks.ts'
import { readLedger } from './ledger.ts'
import { brokenLetterPromises, judgeLetters } from './letter-checks.ts'
import { readLogs } from './read-log.ts'
import {
  COPIES_TOPIC,
  GROUP_IDS,
  GROUPS,
  idOf,
  ONCE_GROUP,
  ONCE_TOPIC,
  PIPELINE_GROUP,
  RETRYING_GROUP_IDS,
  RETRYING_GROUPS,
  TOPIC,
} from './workload.ts'

export interface FinishedRun {
  brokers: string[]
  admin: Admin
  directory: string
  receipts: Receipts
}

/** Returns the problems. */
export async function printVerdicts({ brokers, admin, directory, receipts }: FinishedRun): Promise<string[]> {
  const problems: string[] = []
  const rows: Record<string, object> = {}
  const letterRows: Record<string, object> = {}
  function add(name: string, { lost, repeats, outOfOrder, misplaced }: Verdict, broken: string[]): void {
    rows[name] = { lost, repeats, outOfOrder, misplaced }
    problems.push(...broken.map((problem) => `${name}: ${problem}`))
  }

  const [log = []] = await readLogs(brokers, [`${TOPIC}:read_uncommitted`])
  const logVerdict = judge(receipts, log, LOG_PROMISES)
  add('the log', logVerdict, brokenPromises(logVerdict, LOG_PROMISES))

  for (const name of GROUP_IDS) {
    const verdict = judge(receipts, readLedger(join(directory, name)), GROUPS[name])
    add(name, verdict, brokenPromises(verdict, GROUPS[name]))
    // At-most-once commits before it handles, so a kill has to cost it records.
    if (name === 'push-at-most-once' && verdict.lost === 0)
      problems.push(
        'The at-most-once group lost nothing, so this run does not show that a loss would be seen',
      )
  }

  const pipelines = [
    [PIPELINE_GROUP, COPIES_TOPIC, 'partition'],
    [ONCE_GROUP, ONCE_TOPIC, 'key'],
  ] as const
  for (const [name, topic, order] of pipelines) {
    const [committed = []] = await readLogs(brokers, [`${topic}:read_committed`])
    const [written = []] = await readLogs(brokers, [`${topic}:read_uncommitted`])
    const copies = judgeCopies(receipts, committed, written, order)
    add(name, copies.verdict, copies.broken)
    console.log(`${name} committed ${committed.length} copies, and ${copies.aborted} more were aborted`)
  }

  for (const name of RETRYING_GROUP_IDS) {
    const logs = await readLogs(brokers, [`${name}.dlq:read_committed`, `${name}.retry.0:read_committed`])
    const [letters = [], replays = []] = logs.map((entries) => entries.map(({ id }) => id))
    const waiting = (await admin.listDeadLetters(name)).map(({ record: { value, partition, offset } }) => ({
      id: idOf(value),
      partition,
      offset: Number(offset),
    }))
    const handled = [...readLedger(join(directory, name))]
    const verdict = judgeLetters(receipts, { handled, letters, replays, waiting }, RETRYING_GROUPS[name])
    add(name, verdict, brokenLetterPromises(verdict, RETRYING_GROUPS[name]))
    const { lost, repeats, outOfOrder, misplaced, firstLost, ...ofLetters } = verdict
    letterRows[name] = ofLetters
  }

  console.table(rows)
  console.table(letterRows)
  return problems
}
