// Eight member processes and a Java one share one partition, while members are killed and the leader moves.
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { type Client, createClient, totalLag } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { type JavaProcess, spawnJava } from '../../support/kafka/java.ts'
import { ConsumerSlot } from '../chaos/consumer-slot.ts'
import { type Entry, readLedger } from '../chaos/ledger.ts'
import { GROUP, isPoison, TOPIC } from './workload.ts'

const MEMBERS = 8
const PATIENCE_MS = 180_000

export interface Trial {
  brokers: string[]
  /** Each is one SIGKILL of a member, while `recordsARound` records are worked on. The leader moves half way. */
  rounds: number
  recordsARound: number
  /** Takes the partition from this node. */
  depose(leader: number): Promise<void>
}

export interface Tally {
  records: number
  /** What each of the eight handled, and then the Java member. */
  handled: number[]
  deadLetters: number
  /** Dead letters of records that a handler would have succeeded with. */
  goodDeadLetters: number
  repeats: number
  /** Records that were neither handled nor dead-lettered. */
  lost: number[]
  leaders: (number | null)[]
  problems: string[]
}

export async function runTrial({ brokers, rounds, recordsARound, depose }: Trial): Promise<Tally> {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-queue-'))
  const ledger = join(folder, 'ledger')
  const client = createClient({ brokers, logger: silentLogger })
  const producer = client.producer()
  const problems: string[] = []
  const slots = Array.from(
    { length: MEMBERS },
    (_, member) =>
      new ConsumerSlot(
        new URL('member.ts', import.meta.url),
        [brokers.join(), ledger, String(member)],
        (problem) => problems.push(problem),
      ),
  )
  let java: JavaProcess | undefined
  let records = 0
  const send = (count: number): Promise<unknown> =>
    producer.sendMany(Array.from({ length: count }, () => ({ topic: TOPIC, value: String(records++) })))
  const handled = (): Pick<Entry, 'id' | 'partition'>[] => [
    ...(existsSync(ledger) ? readLedger(ledger) : []),
    ...(java?.lines ?? []).flatMap((line) =>
      /^handled \d+$/.test(line) ? { id: Number(line.slice(8)), partition: MEMBERS } : [],
    ),
  ]
  try {
    await client.admin.createTopics([{ topic: TOPIC, partitions: 1, replicationFactor: brokers.length }])
    // The Java member may be the first to fetch.
    await client.admin.alterConfigs({ group: GROUP }, { 'share.auto.offset.reset': 'earliest' })
    for (const slot of slots) slot.start()
    java = await spawnJava(fileURLToPath(new URL('JavaMember.java', import.meta.url)), [
      brokers.join(),
      GROUP,
      TOPIC,
    ])
    await until('nine members share the partition', async () => {
      const rows = await client.admin.lag(GROUP).catch(() => [])
      return rows[0]?.sharedBy?.length === MEMBERS + 1
    })
    await until('every member has handled a record', async () => {
      await send(50)
      return new Set(handled().map(({ partition }) => partition)).size === MEMBERS + 1
    })
    const leaders = [await leaderOf(client)]
    for (let round = 0; round < rounds; round++) {
      const goal = handled().length + recordsARound / 2
      await send(recordsARound)
      await until('the members are at work', async () => handled().length >= goal)
      const slot = slots[round % MEMBERS] as ConsumerSlot
      await slot.end('SIGKILL')
      slot.start()
      if (round !== rounds >> 1) continue
      await depose(leaders[0] as number)
      await until('the leader has moved', async () => ![null, leaders[0]].includes(await leaderOf(client)))
      leaders.push(await leaderOf(client))
    }
    await until('no work is left', async () => {
      const { remaining, unknownPartitions } = totalLag(await client.admin.lag(GROUP))
      return remaining === 0n && unknownPartitions === 0
    })
    const letters = (await client.admin.listDeadLetters(GROUP)).map(({ record }) => Number(record.value))
    return { ...count(records, handled(), letters), leaders, problems }
  } finally {
    await Promise.all([...slots.map((slot) => slot.end('SIGKILL')), java?.stop('SIGKILL'), client.close()])
    rmSync(folder, { recursive: true })
  }
}

function count(
  records: number,
  handled: Pick<Entry, 'id' | 'partition'>[],
  letters: number[],
): Omit<Tally, 'leaders' | 'problems'> {
  const done = new Set(handled.map(({ id }) => id))
  const lettered = new Set(letters)
  return {
    records,
    handled: Array.from(
      { length: MEMBERS + 1 },
      (_, member) => handled.filter(({ partition }) => partition === member).length,
    ),
    deadLetters: lettered.size,
    goodDeadLetters: [...lettered].filter((id) => !isPoison(id)).length,
    repeats: handled.length - done.size,
    lost: Array.from({ length: records }, (_, id) => id).filter((id) => !done.has(id) && !lettered.has(id)),
  }
}

async function leaderOf({ admin }: Client): Promise<number | null> {
  return (await admin.describeTopics([TOPIC]))[0]?.partitions[0]?.leader ?? null
}

async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  for (const startedAt = Date.now(); !(await holds()); await sleep(50))
    if (Date.now() - startedAt > PATIENCE_MS) throw new Error(`It took over ${PATIENCE_MS} ms until ${what}`)
}
