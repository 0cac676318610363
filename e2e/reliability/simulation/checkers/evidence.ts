// The facts of a run, as the checkers read them.
import type { ConsumerRecord } from '@tidemark/shared'
import { readRetryHeaders } from '../../../../packages/client/src/retry/headers.ts'
import { isFilteredOut } from '../contents.ts'
import { GROUP, isExactlyOnce, OUTPUT_TOPIC, type Scenario, SOURCES } from '../scenario.ts'
import type { ArchivedRecord } from '../world/archive.ts'
import { type History, idOf, type StoredCommit } from '../world/history.ts'
import type { World } from '../world/world.ts'

/** Gives a sentence for each violation. */
export type Checker = (evidence: Evidence) => Iterable<string>

/** A record in a retry or dead-letter topic. */
export interface Copy extends Pick<ConsumerRecord, 'topic' | 'partition' | 'offset'> {
  /** The id of its original. */
  readonly of: string
  readonly attempts: number
  readonly deadLetter: boolean
  readonly appendedAtMs: number
}

export class Evidence {
  readonly world: World
  readonly scenario: Scenario
  readonly history: History
  readonly audiences: readonly string[]
  readonly records: ArchivedRecord[]
  readonly commits: StoredCommit[]
  readonly copies: Copy[]
  readonly outputs: string[]
  readonly #finishedAtMs = new Map<string, number>()

  constructor(world: World, audiences: readonly string[]) {
    const { scenario, history, archive, cluster } = world
    this.world = world
    this.scenario = scenario
    this.history = history
    this.audiences = audiences
    this.records = archive.records()
    this.commits = [...archive.commits(), ...history.commits]
    this.outputs = cluster.records(OUTPUT_TOPIC).map(({ value }) => String(value))
    const own = cluster.topics().filter((topic) => topic.startsWith(`${GROUP}.`))
    this.copies = own.flatMap((topic) => cluster.records(topic).map(copyOf))
    // Within one transaction, the offset can reach its log before the copy reaches its own.
    if (isExactlyOnce(scenario))
      this.copies = this.copies.map((copy) => {
        const order = history.copyOrders.findLast(
          ({ id, atMs }) => id === copy.of && atMs <= copy.appendedAtMs,
        )
        return { ...copy, appendedAtMs: order?.atMs ?? copy.appendedAtMs }
      })
    for (const delivery of history.deliveries) {
      const key = `${delivery.audience} ${idOf(delivery)}`
      const atMs = delivery.finished?.atMs ?? Infinity
      this.#finishedAtMs.set(key, Math.min(atMs, this.#finishedAtMs.get(key) ?? Infinity))
    }
    for (const { audience, id, atMs } of history.skips)
      this.#finishedAtMs.set(`${audience} ${id}`, Math.min(atMs, this.finishedAtMs(audience, id)))
  }

  /** When a handler first succeeded with the record or the policy skipped it; infinite if never. */
  finishedAtMs(audience: string, id: string): number {
    return this.#finishedAtMs.get(`${audience} ${id}`) ?? Infinity
  }

  /** When the first copy that passes `test` was stored. */
  copiedAtMs(id: string, test: (copy: Copy) => boolean): number {
    const copies = this.copies.filter((copy) => copy.of === id && test(copy))
    return Math.min(...copies.map(({ appendedAtMs }) => appendedAtMs))
  }

  /** When the record stopped being owed: a filter drops it, it left the log, or the program chose to read on from beyond it. */
  waivedAtMs(audience: string, { topicId, partition, offset, value, removed }: ArchivedRecord): number {
    if (isFilteredOut(this.scenario, value)) return -Infinity
    const past = this.history.seeks.filter(
      (seek) =>
        seek.audience === audience &&
        seek.topicId === topicId &&
        seek.partition === partition &&
        seek.to > offset,
    )
    return Math.min(removed?.atMs ?? Infinity, ...past.map(({ at }) => at.atMs))
  }

  /** When the record stopped holding back its partition. */
  releasedAtMs(audience: string, record: ArchivedRecord): number {
    const { id } = record
    return Math.min(
      this.finishedAtMs(audience, id),
      this.waivedAtMs(audience, record),
      this.copiedAtMs(id, () => true),
    )
  }

  /** Whether a program that copies records in transactions has to copy this one. */
  needsOutput(record: ArchivedRecord): boolean {
    const { id } = record
    const isSkipped = this.history.skips.some((skip) => skip.id === id)
    return (
      !isSkipped &&
      Math.min(
        this.waivedAtMs(GROUP, record),
        this.copiedAtMs(id, () => true),
      ) === Infinity
    )
  }

  /** The position that is stored now for the present topic of that name. */
  stored(audience: string, topic: string, partition: number): StoredCommit | null {
    const last = this.commits.findLast(
      (commit) => commit.audience === audience && commit.topic === topic && commit.partition === partition,
    )
    return last?.topicId === this.world.archive.topicId(topic) ? last : null
  }
}

function copyOf({ topic, partition, offset, value, headers, timestampMs }: ConsumerRecord): Copy {
  const state = readRetryHeaders(headers)
  if (state === null || !SOURCES.includes(state.origin.topic))
    throw new Error(`Offset ${offset} of ${topic} does not name its original`)
  const of = idOf({ ...state.origin, value })
  const deadLetter = state.dueAtMs === null
  return { topic, partition, offset, of, attempts: state.attempts, deadLetter, appendedAtMs: timestampMs }
}
