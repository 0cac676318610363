// Calls the program's `eachMessage` or `eachBatch` on one batch, and records how far it got.
import type { Position } from '@tidemark/client'
import { ErrorCode } from '@tidemark/shared'
import { checkOffset } from '../errors/arguments.ts'
import { KafkaJSProtocolError } from '../errors/classes.ts'
import { type Run, toMessage } from './batch.ts'
import { toPositions, toUncommittedOffsets } from './offsets.ts'
import type { Claim, Progress } from './progress.ts'
import type {
  Batch,
  ConsumerRunConfig,
  EachBatchHandler,
  EachMessageHandler,
  HandlerControls,
} from './shapes.ts'

export interface BatchWork {
  run: Run
  batch: Batch
  claim: Claim
  progress: Progress
  config: ConsumerRunConfig
  isRunning(): boolean
  isStale(): boolean
  isPaused(): boolean
  pause: HandlerControls['pause']
  /** Commits these positions and rejects if that fails; or commits what is resolved, as far as it can. */
  commit(positions?: Position[]): Promise<void>
}

/** It throws in a rebalance to unwind the handler, so that the group need not wait for it. */
function heartbeatOf(claim: Claim): HandlerControls['heartbeat'] {
  return async () => {
    if (!claim.leaving) return
    const type = 'REBALANCE_IN_PROGRESS'
    const message = 'The group is rebalancing, so a rejoin is needed'
    throw new KafkaJSProtocolError({ type, code: ErrorCode[type], retriable: false, message })
  }
}

export async function handleEachMessage(work: BatchWork, handler: EachMessageHandler): Promise<void> {
  const { run, claim, progress, pause } = work
  const { topic, partition } = run
  const heartbeat = heartbeatOf(claim)
  for (const record of run.records) {
    if (!work.isRunning() || work.isStale() || work.isPaused()) return
    await handler({ topic, partition, message: toMessage(record), heartbeat, pause })
    progress.resolve(claim, record.offset + 1n, 1)
    if (work.config.autoCommit !== false && progress.isDue) await work.commit()
  }
}

export async function handleEachBatch(work: BatchWork, handler: EachBatchHandler): Promise<void> {
  const { run, batch, claim, progress, pause } = work
  const resolve = (nextOffset: bigint): void =>
    progress.resolve(claim, nextOffset, Math.max(0, Number(nextOffset - (claim.resolved ?? run.first))))
  let toldToStop = false
  const noting = (stop: boolean): boolean => {
    toldToStop ||= stop
    return stop
  }
  await handler({
    batch,
    pause,
    heartbeat: heartbeatOf(claim),
    resolveOffset: (offset) => resolve(checkOffset(offset, -1n) + 1n),
    async commitOffsetsIfNecessary(offsets): Promise<void> {
      if (offsets) await work.commit(offsets.topics ? toPositions(offsets) : undefined)
      else if (progress.isDue) await work.commit()
    },
    uncommittedOffsets: () => toUncommittedOffsets(progress.uncommitted()),
    isRunning: () => !noting(!work.isRunning()),
    isStale: () => noting(work.isStale()),
  })
  // A handler that was told to stop has probably skipped the rest. kafkajs would resolve it, and lose it.
  if (work.config.eachBatchAutoResolve !== false && !toldToStop) resolve(run.last + 1n)
}
