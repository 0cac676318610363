// Replays dead letters. Each page of copies is written in one transaction with its mark, so an interrupted replay
// repeats nothing. All replays of a group share a transactional id, so only the latest to read the log can write.
// A discard is a replay that writes only the marks.
import { type Compression, KafkaError, partitionKey, sleep } from '@tidemark/shared'
import type { CallOptions } from '../async/signals.ts'
import { restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { ProducerRecord } from '../producer/producer-record.ts'
import { createTransactionalProducer } from '../transaction/transactional-producer.ts'
import { COPY_PRODUCER, copyOf, sendToFit, sizeOf } from './copies.ts'
import {
  type DeadLetter,
  type DeadLetterOptions,
  type FoundLetter,
  letterLogs,
  oldestLetters,
  readLetters,
} from './dead-letters.ts'
import { prepareReplayLog } from './prepare-topics.ts'
import { type Span, wholeLogs } from './read-spans.ts'
import { markRecord, readReplayed } from './replay-log.ts'
import type { Coverage } from './replay-marks.ts'
import { copyTopicNames, REPLAY_DELAY_MS, replayLogName } from './topic-names.ts'

const PAGE_LETTERS = 500
const PAGE_BYTES = 16 * 1024 * 1024
/** How long a replay that another has displaced waits each time, before it goes on with what is left. */
const GIVE_WAY_MS = [500, 2000, 8000, 30_000]
const DISPLACED: ReadonlySet<string> = new Set([
  'PRODUCER_FENCED',
  'INVALID_PRODUCER_EPOCH',
  'INVALID_TXN_STATE',
])

/** The options of `admin.replayDeadLetters` and `admin.discardDeadLetters`. */
export interface ReplayDeadLettersOptions extends DeadLetterOptions {
  /** Takes just these. One that has been replayed or discarded since it was listed is left out. A replay delivers each `record` as it is given here. */
  letters?: readonly DeadLetter[]
}

/** Copies go to the group's own retry topic, since the source topic would give them to every group. */
export async function replayDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: ReplayDeadLettersOptions,
): Promise<number> {
  return settle(cluster, groupId, await replayTopic(cluster, groupId, options), options)
}

export function discardDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: ReplayDeadLettersOptions,
): Promise<number> {
  return settle(cluster, groupId, null, options)
}

async function settle(
  cluster: Cluster,
  groupId: string,
  topic: string | null,
  options: ReplayDeadLettersOptions,
): Promise<number> {
  const { signal, letters } = options
  // The ends are fixed now, so that a letter which fails again is not chased.
  const logs = await (letters === undefined
    ? letterLogs(cluster, groupId, options)
    : wholeLogs(cluster, [...new Set(letters.map((letter) => letter.topic))], { signal }))
  return new Replay(cluster, groupId, topic, logs, options).run()
}

class Replay {
  readonly #cluster: Cluster
  readonly #groupId: string
  /** Where the copies go, or null for a discard. */
  readonly #topic: string | null
  readonly #logs: readonly Span[]
  readonly #limit: number
  readonly #call: CallOptions
  /** The chosen letters that are still to be sent. */
  readonly #chosen: Map<string, DeadLetter> | null
  #replayed = 0
  #largestBytes = 0
  #lastMark: bigint | null = null

  constructor(
    cluster: Cluster,
    groupId: string,
    topic: string | null,
    logs: readonly Span[],
    { letters, limit = Infinity, signal }: ReplayDeadLettersOptions,
  ) {
    this.#cluster = cluster
    this.#groupId = groupId
    this.#topic = topic
    this.#logs = logs
    this.#limit = limit
    this.#call = { signal }
    this.#chosen = letters === undefined ? null : new Map(letters.map((letter) => [idOf(letter), letter]))
  }

  async run(): Promise<number> {
    const cluster = this.#cluster
    // With nothing to do, it creates no topic and displaces no other replay.
    if (!(await this.#hasWork())) return 0
    await prepareReplayLog(cluster, this.#groupId, this.#call.signal)
    try {
      const send = (compression: Compression): Promise<void> => this.#takeTurns(compression)
      if (this.#topic === null) await send('none')
      else await sendToFit(cluster, this.#topic, () => this.#largestBytes, send, this.#call)
    } catch (error) {
      if (!(error instanceof KafkaError)) throw error
      const what = this.#topic === null ? 'discard for' : 'replay to'
      const message = `The ${what} group "${this.#groupId}" stopped after ${this.#replayed} letters. ${error.message}`
      throw restate(error, message, { groupId: this.#groupId })
    }
    await this.#untilMarksShow()
    return this.#replayed
  }

  /** A marker of version 1 is work too: it expires, and the group's members may have no right to save it. */
  async #hasWork(): Promise<boolean> {
    const { coverage, unsaved } = await readReplayed(this.#cluster, this.#groupId, this.#logs, this.#call)
    if (unsaved.length > 0) return true
    for await (const found of this.#waiting(coverage, Infinity)) if (found.length > 0) return true
    return false
  }

  async #takeTurns(compression: Compression): Promise<void> {
    const { clock, runtime } = this.#cluster
    for (let turn = 0; ; turn++) {
      try {
        return await this.#sendWaiting(compression)
      } catch (error) {
        if (!(error instanceof KafkaError) || !DISPLACED.has(error.code)) throw error
        const waitMs = GIVE_WAY_MS[turn]
        if (waitMs === undefined)
          throw restate(error, 'Another replay is running, and goes on with the rest', { retriable: true })
        await sleep(clock, waitMs * (1 + runtime.random.next()), this.#call.signal)
      }
    }
  }

  async #sendWaiting(compression: Compression): Promise<void> {
    const [cluster, groupId, call] = [this.#cluster, this.#groupId, this.#call]
    const topic = this.#topic
    const transactionalId = replayLogName(groupId)
    const producer = createTransactionalProducer(cluster, { ...COPY_PRODUCER, compression, transactionalId })
    const commit = async (letters: readonly DeadLetter[], spans: readonly Span[]): Promise<void> => {
      for (const { record } of letters) this.#largestBytes = Math.max(this.#largestBytes, sizeOf(record))
      const copies = (to: string): ProducerRecord[] =>
        letters.map(({ record, error }) => ({
          ...copyOf(record, groupId, { attempts: 0, delayMs: REPLAY_DELAY_MS, error }, cluster.clock.now()),
          topic: to,
        }))
      const discarded = topic === null && letters.length > 0
      const records = [
        markRecord(cluster, groupId, spans, discarded),
        ...(topic === null ? [] : copies(topic)),
      ]
      const [mark] = await producer.transaction((transaction) => transaction.sendMany(records, call), call)
      this.#lastMark = mark?.offset ?? null
      this.#replayed += letters.length
      for (const letter of letters) this.#chosen?.delete(idOf(letter))
    }
    try {
      // This ends any other replay's transaction, so the log that is read next is whole.
      await producer.init(call)
      const { coverage, unsaved } = await readReplayed(cluster, groupId, this.#logs, call)
      if (unsaved.length > 0) await commit([], unsaved)
      for await (const found of this.#waiting(coverage, this.#limit - this.#replayed)) {
        for (const page of pagesOf(found))
          await commit(
            page.map(({ letter }) => letter),
            page.map(({ span }) => span),
          )
      }
    } finally {
      // Each transaction has already told how it ended.
      await producer.close().catch(() => undefined)
    }
  }

  async *#waiting(coverage: Coverage, limit: number): AsyncGenerator<FoundLetter[]> {
    const search = { groupId: this.#groupId, logs: this.#logs, coverage, limit, ...this.#call }
    if (this.#chosen !== null) {
      const again = ({ replayed, discarded }: DeadLetter): boolean =>
        this.#topic !== null && (replayed || discarded)
      const letters = [...this.#chosen.values()].filter((letter) => again(letter) || !coverage.has(letter))
      yield letters.map((letter) => {
        const { topic, partition, offset } = letter
        return { letter, span: { topic, partition, from: offset, to: offset + 1n } }
      })
    } else if (limit === Infinity) yield* readLetters(this.#cluster, search)
    else if (limit > 0) yield await oldestLetters(this.#cluster, search)
  }

  /** A commit is answered before readers see it, and a list that followed at once would show the letters. */
  async #untilMarksShow(): Promise<void> {
    const [cluster, lastMark] = [this.#cluster, this.#lastMark]
    if (lastMark === null) return
    const attempt = async (signal: AbortSignal): Promise<void> => {
      const [log] = await wholeLogs(cluster, [replayLogName(this.#groupId)], { signal })
      if (log === undefined || log.to <= lastMark)
        throw new KafkaError('TIMED_OUT', 'The last mark is not yet readable', { retriable: true })
    }
    // The replay has succeeded whether or not this wait does.
    await cluster.retry('confirm the replay', attempt, this.#call).catch(() => undefined)
  }
}

function idOf(letter: DeadLetter): string {
  return `${partitionKey(letter)}@${letter.offset}`
}

/** Keeps each transaction short. */
function* pagesOf(found: readonly FoundLetter[]): Generator<FoundLetter[]> {
  let page: FoundLetter[] = []
  let bytes = 0
  for (const each of found) {
    bytes += sizeOf(each.letter.record)
    if (page.push(each) < PAGE_LETTERS && bytes < PAGE_BYTES) continue
    yield page
    page = []
    bytes = 0
  }
  if (page.length > 0) yield page
}

async function replayTopic(cluster: Cluster, groupId: string, { signal }: CallOptions): Promise<string> {
  const [usual, spare] = copyTopicNames(groupId, REPLAY_DELAY_MS)
  await cluster.reload([usual, spare], { signal })
  const topic = cluster.metadata.topic(spare) === undefined ? usual : spare
  try {
    await cluster.requireTopics([topic], { signal, autoCreate: false })
    return topic
  } catch (cause) {
    if (!(cause instanceof KafkaError) || cause.code !== 'UNKNOWN_TOPIC_OR_PARTITION') throw cause
    const reason = `"${topic}" does not exist. A member creates it when it starts with dead letters on`
    throw new KafkaError(cause.code, `Cannot replay to group "${groupId}": ${reason}`, {
      cause,
      groupId,
      topic,
      retriable: false,
    })
  }
}
