// What the demo does and says. Every figure in it is counted or read back from the broker.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client, ClientOptions } from '@tidemark/client'
import { KafkaError, OFFSETS_TOPIC } from '@tidemark/shared'
import { type LogEntry, readOffsetsLog } from '../cluster/offsets-log.ts'
import { counted } from '../terminal/numbers.ts'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { lagTables } from '../views/lag-table.ts'
import { describeEntry } from '../views/log-entry.ts'
import { Member } from './member.ts'
import { Tally } from './tally.ts'

export const PARTITIONS = 4
const ORDERS = 600
const CUT_OFF_AFTER = 240
const STEP_TIMEOUT_MS = 90_000
const CHECK_EVERY_MS = 10
/** Allows for a broker whose clock is behind this machine's. */
const CLOCK_SKEW_MS = 3_600_000

export interface Stage {
  client: Client
  connection: ClientOptions
  /** It exists, and is empty. */
  topic: string
  groupId: string
  sessionTimeoutMs: number
  /** Compacts the offsets topic, where that can be had on demand. */
  compact?(): unknown
}

const LOG_COLUMNS: Column<LogEntry>[] = [
  { title: 'OFFSET', cell: ({ offset }) => offset, numeric: true },
  { title: 'RECORD', cell: describeEntry },
]

/** Rejects if an order was lost. */
export async function tellStory(stage: Stage, terminal: Terminal): Promise<void> {
  const { connection, topic, groupId, sessionTimeoutMs } = stage
  const tally = new Tally()
  const common = { connection, topic, groupId, sessionTimeoutMs, tally }
  const ann = new Member({ ...common, name: 'ann' })
  const bob = new Member({ ...common, name: 'bob', cutOffAfter: CUT_OFF_AFTER })
  try {
    terminal.print()
    await play(stage, ann, bob, tally, terminal)
    const { produced, handled, repeated, lost } = tally.totals()
    terminal.print()
    terminal.print(
      `Produced ${produced}, handled ${handled}, repeated ${repeated}, lost ${lost}.`,
      lost === 0 ? 'green' : 'red',
    )
    terminal.print()
    terminal.print('Lag', 'bold')
    terminal.show(
      lagTables(
        terminal,
        await stage.client.admin.lag(groupId, { readRecords: true, signal: terminal.signal }),
      ),
    )
    await showOffsetsLog(stage, terminal)
    if (lost > 0) throw new Error(`The group lost ${counted(lost, 'order')}`)
  } finally {
    await Promise.all([ann.close(), bob.close()])
  }
}

async function play(stage: Stage, ann: Member, bob: Member, tally: Tally, terminal: Terminal): Promise<void> {
  const { client, topic, groupId } = stage
  const { signal } = terminal
  const wait = (what: string, done: () => boolean): Promise<void> =>
    terminal.during(`Waiting for ${what}`, until(what, done, signal))

  await terminal.during('Joining the group', Promise.all([ann.join(signal), bob.join(signal)]))
  await wait('the members to share the partitions', () =>
    [ann, bob].every((member) => member.partitions().length === PARTITIONS / 2),
  )
  const shares = [ann, bob].map((member) => `${member.name} has partitions ${member.partitions().join(', ')}`)
  terminal.print(`1. Two members join group ${groupId}: ${shares.join('; ')}.`)

  const orders = Array.from({ length: ORDERS }, (_, index) => ({
    topic,
    key: `order-${index + 1}`,
    value: JSON.stringify({ order: index + 1, cents: 500 + index }),
  }))
  const receipts = await client.producer().sendMany(orders, { signal })
  for (const { key } of orders) tally.produce(key)
  terminal.print(`2. A producer sends ${counted(receipts.length, 'order')} to topic ${topic}.`)

  await wait('bob to start work', () => bob.isCutOff())
  terminal.print(
    `3. bob handles ${tally.callsOf('bob')}, has committed ${bob.committedCalls}, and loses his network without a goodbye.`,
  )

  await wait("the broker to miss bob's heartbeats", () => ann.partitions().length === PARTITIONS)
  const seconds = ((performance.now() - (bob.cutOffAt ?? 0)) / 1000).toFixed(1)
  terminal.print(
    `4. After ${seconds} s the group has rebalanced: ann has partitions ${ann.partitions().join(', ')}.`,
  )

  // The end is judged by offsets and not by the tally, so that a skipped order shows as lost.
  const ends = await client.admin.listOffsets(topic, 'latest', { signal })
  await wait('ann to finish', () => {
    const progress = ann.consumer.progress()
    return ends.every((end) =>
      progress.some((each) => each.partition === end.partition && each.watermark >= end.offset),
    )
  })
  await ann.consumer.commitSync(undefined, { signal })
  terminal.print("5. ann resumes from bob's last commit, so only his uncommitted work is done again.")
}

async function until(what: string, done: () => boolean, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + STEP_TIMEOUT_MS
  while (!done()) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`)
    await sleep(CHECK_EVERY_MS, undefined, { signal })
  }
}

async function showOffsetsLog({ client, groupId, compact }: Stage, terminal: Terminal): Promise<void> {
  async function show(heading: string): Promise<void> {
    const entries: LogEntry[] = []
    const from = { timestampMs: Math.floor(performance.timeOrigin) - CLOCK_SKEW_MS }
    const options = { groupId, from, signal: terminal.signal, warn: terminal.warn.bind(terminal) }
    for await (const page of readOffsetsLog(client, options)) entries.push(...page)
    terminal.print()
    terminal.print(`${heading}: ${counted(entries.length, 'record')}`, 'bold')
    terminal.show(table(terminal, LOG_COLUMNS, entries))
  }
  try {
    await show(`The group in ${OFFSETS_TOPIC}`)
  } catch (error) {
    // Hosted clusters often keep this topic from their users.
    if (!(error instanceof KafkaError) || error.code !== 'TOPIC_AUTHORIZATION_FAILED') throw error
    terminal.warn(`This cluster does not let you read ${OFFSETS_TOPIC}`)
  }
  if (compact === undefined) return
  compact()
  await show('After compaction, which keeps the last record of each key')
}
