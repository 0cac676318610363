// Polls, hands each partition's share to the program, and rewinds over what the program left unhandled.
import { KafkaError, type PullConsumer } from '@tidemark/client'
import { messageOf, partitionKey, sleep, systemClock, systemRuntime } from '@tidemark/shared'
import { type RetryOptions, retryDelayMs, retryLimit } from '../connection/retry.ts'
import { KafkaJSNonRetriableError, KafkaJSNumberOfRetriesExceeded } from '../errors/classes.ts'
import { isRebalance } from '../errors/translate.ts'
import { type Run, runsOf, toBatch } from './batch.ts'
import { type BatchWork, handleEachBatch, handleEachMessage } from './handlers.ts'
import type { Member, MemberParts } from './member.ts'
import type { Claim } from './progress.ts'
import type { TopicPartition } from './shapes.ts'

export interface Seek extends TopicPartition {
  to: bigint | 'earliest' | 'latest'
}

export interface RunnerParts extends MemberParts {
  retry: RetryOptions
  /** Seeks that wait for the loop, by partition. */
  seeks: Map<string, Seek>
  pause(partition: TopicPartition): () => void
  stopping: AbortSignal
}

/** A poll spans every broker, where kafkajs's fetch events name one. */
const NO_NODE = -1
const MAX_RECORDS = 10_000
/** A poll does not end for markers and aborted records, so it is asked this often whether it has passed any. */
const POLL_SLICE_MS = 250
const PROGRAMMING_ERRORS = new Set(['RangeError', 'ReferenceError', 'SyntaxError', 'TypeError'])

export class Runner {
  readonly #parts: RunnerParts
  readonly #member: Member
  readonly #engine: PullConsumer
  #wake = new AbortController()

  constructor(parts: RunnerParts, member: Member, engine: PullConsumer) {
    this.#parts = parts
    this.#member = member
    this.#engine = engine
  }

  /** Ends a poll that is waiting, so that a seek or a stop takes effect. */
  wake(): void {
    this.#wake.abort()
  }

  /** Resolves after a stop, and rejects with the reason for a crash. */
  async run(): Promise<void> {
    const { retry, stopping } = this.#parts
    for (let retryCount = 0; !stopping.aborted; ) {
      await this.#applySeeks()
      const runs = await this.#poll()
      if (runs.length === 0) continue
      const failures = await this.#handleAll(runs)
      if (failures.length === 0) {
        retryCount = 0
        continue
      }
      const error = failures[0] as Error & { retriable?: boolean }
      if (error.retriable === false || PROGRAMMING_ERRORS.has(error.name)) {
        throw new KafkaJSNonRetriableError(error, { cause: error })
      }
      const retryTime = retryDelayMs(retry, retryCount, systemRuntime.random.next())
      if (retryCount >= retryLimit(retry))
        throw new KafkaJSNumberOfRetriesExceeded(error, { retryCount, retryTime })
      retryCount++
      // Only a stop rejects the wait, and the loop's condition sees that.
      await sleep(systemClock, retryTime, stopping).catch(() => undefined)
    }
  }

  async #applySeeks(): Promise<void> {
    const { seeks } = this.#parts
    if (seeks.size === 0) return
    const { progress } = this.#member
    for (const [key, seek] of seeks) {
      const claim = progress.of(seek)
      // In mid-rebalance nothing is owned, and the seek waits for the next assignment.
      if (claim ? claim.leaving : !this.#member.isSettled) continue
      seeks.delete(key)
      if (claim === undefined) continue
      await this.#move(claim, seek.to)
      claim.resolved = this.#metricsByPartition().get(key)?.nextOffset ?? null
    }
    await this.#member.autoCommit()
  }

  async #poll(): Promise<Run[]> {
    const { config, events, stopping } = this.#parts
    const startedAt = systemClock.monotonic()
    const { signal } = this.#wake
    events.emit('FETCH_START', { nodeId: NO_NODE })
    let runs: Run[] = []
    try {
      const timeoutMs = config.maxWaitTimeInMs || 5000
      for (
        let leftMs = timeoutMs;
        leftMs > 0 && runs.length === 0 && !stopping.aborted;
        leftMs -= POLL_SLICE_MS
      )
        runs = await this.#pollOnce(Math.min(leftMs, POLL_SLICE_MS), signal)
    } catch (error) {
      if (!(error instanceof KafkaError && error.code === 'ABORTED')) throw error
      this.#wake = new AbortController()
    }
    const duration = Math.round(systemClock.monotonic() - startedAt)
    events.emit('FETCH', { nodeId: NO_NODE, numberOfBatches: runs.length, duration })
    return runs
  }

  /** A partition that has moved on without a record gets an empty run. */
  async #pollOnce(timeoutMs: number, signal: AbortSignal): Promise<Run[]> {
    const { progress } = this.#member
    const before = this.#engine.metrics().partitions.map((place) => ({ ...place, claim: progress.of(place) }))
    const resets = new Set<string>()
    const stopListening = this.#engine.on('offsetReset', (place) => resets.add(partitionKey(place)))
    const polling = this.#engine.poll({ timeoutMs, maxRecords: MAX_RECORDS, signal })
    const runs = new Map(runsOf(await polling.finally(stopListening)).map((run) => [partitionKey(run), run]))
    const after = this.#metricsByPartition()
    for (const { topic, partition, nextOffset: first, claim } of before) {
      const key = partitionKey({ topic, partition })
      const end = after.get(key)?.nextOffset ?? null
      if (
        first === null ||
        end === null ||
        end <= first ||
        resets.has(key) ||
        claim !== progress.of({ topic, partition })
      )
        continue
      const run = runs.get(key) ?? { topic, partition, records: [], first, last: end - 1n, span: null }
      if (first <= run.first && run.last < end) runs.set(key, { ...run, span: { first, last: end - 1n } })
    }
    return [...runs.values()]
  }

  #metricsByPartition(): Map<string, { nextOffset: bigint | null; endOffset: bigint | null }> {
    return new Map(this.#engine.metrics().partitions.map((each) => [partitionKey(each), each]))
  }

  /** Returns what handlers threw. */
  async #handleAll(runs: Run[]): Promise<Error[]> {
    const { progress } = this.#member
    const metrics = this.#metricsByPartition()
    const failures: Error[] = []
    const commits: Promise<void>[] = []
    const queue = runs.map((run) => ({ run, claim: progress.of(run) })).values()
    const work = async (): Promise<void> => {
      for (const { run, claim } of queue) {
        if (claim === undefined) continue
        const { endOffset = null, nextOffset = null } = metrics.get(partitionKey(run)) ?? {}
        // Committing this keeps the place of a group that starts at the end, should its first message fail.
        claim.resolved = run.first
        await this.#handle(run, claim, endOffset).catch((thrown: unknown) => {
          if (!(claim.leaving && isRebalance(thrown))) failures.push(this.#report(thrown, claim))
        })
        await this.#settle(run, claim, nextOffset)
        const commit = this.#member.autoCommit()
        // The round awaits it; until then a rejection must not count as unhandled.
        commit.catch(() => undefined)
        commits.push(commit)
      }
    }
    const workers = Math.min(runs.length, this.#parts.run.partitionsConsumedConcurrently ?? 1)
    const running = Array.from({ length: workers }, work)
    await Promise.allSettled(running)
    await Promise.all([...running, ...commits])
    return failures
  }

  /** Brings the engine's position, which is `polledTo`, and the claim's into line. */
  async #settle(run: Run, claim: Claim, polledTo: bigint | null): Promise<void> {
    const resolved = claim.resolved ?? run.first
    const seek = this.#parts.seeks.get(partitionKey(run))
    if (seek !== undefined) {
      // A handler that seeks back wants those messages again, so they must not be committed meanwhile.
      if (typeof seek.to === 'bigint' && seek.to < resolved) claim.resolved = seek.to
    } else if (resolved <= run.last || resolved > (run.span ?? run).last + 1n) {
      await this.#move(claim, resolved)
    } else if (polledTo !== null && polledTo > resolved) {
      // Transaction markers follow the last message; committing past them leaves no false lag.
      claim.resolved = polledTo
    }
  }

  async #handle(run: Run, claim: Claim, endOffset: bigint | null): Promise<void> {
    const { run: config, events, pauses, seeks, stopping } = this.#parts
    const member = this.#member
    const key = partitionKey(run)
    const batch = toBatch(run, endOffset, !config.eachMessage)
    const work: BatchWork = {
      ...{ run, batch, claim, config, progress: member.progress },
      isRunning: () => !stopping.aborted,
      isStale: () => claim.leaving || seeks.has(key),
      isPaused: () => pauses.has(run),
      pause: () => this.#parts.pause(run),
      commit: (positions) => (positions ? member.commit(positions) : member.commitResolved()),
    }
    if (!work.isRunning() || work.isStale() || work.isPaused()) return
    const payload = {
      topic: run.topic,
      partition: run.partition,
      batchSize: run.records.length,
      firstOffset: batch.firstOffset() as string,
      lastOffset: batch.lastOffset(),
      highWatermark: batch.highWatermark,
      offsetLag: batch.offsetLag(),
      offsetLagLow: batch.offsetLagLow(),
    }
    const startedAt = systemClock.monotonic()
    events.emit('START_BATCH_PROCESS', payload)
    if (batch.isEmpty()) claim.resolved = run.last + 1n
    else if (config.eachMessage) await handleEachMessage(work, config.eachMessage)
    else if (config.eachBatch) await handleEachBatch(work, config.eachBatch)
    events.emit('END_BATCH_PROCESS', {
      ...payload,
      duration: Math.round(systemClock.monotonic() - startedAt),
    })
  }

  #report(thrown: unknown, { topic, partition, resolved }: Claim): Error {
    // An error from another realm fails `instanceof`, so anything with a message passes as it is.
    const error =
      typeof (thrown as Error)?.message === 'string' ? (thrown as Error) : new Error(messageOf(thrown))
    const handler = this.#parts.run.eachMessage ? 'eachMessage' : 'eachBatch'
    const fields = { topic, partition, offset: String(resolved), stack: error.stack, error }
    this.#parts.logger.error(`Error when calling ${handler}`, fields)
    return error
  }

  /** A partition that is leaving needs no move: its next owner starts from the commit. */
  async #move(claim: Claim, to: Seek['to']): Promise<void> {
    if (claim.leaving) return
    const { topic, partition } = claim
    await this.#engine.seek({ topic, partition }, to).catch((error: unknown) => {
      if (!claim.leaving) throw error
    })
  }
}
