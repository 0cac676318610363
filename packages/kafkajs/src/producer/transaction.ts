import type { Transaction as EngineTransaction, Position } from '@tidemark/client'
import { toPositions } from '../consumer/offsets.ts'
import { checkName, demand } from '../errors/arguments.ts'
import { translated } from '../errors/translate.ts'
import { createSender, type SenderParts } from './sender.ts'
import type { Transaction } from './shapes.ts'

export interface TransactionParts extends Pick<SenderParts, 'partitions' | 'partitioner'> {
  onCompressionIgnored(): void
  onOffsetsCommitted(groupId: string, positions: Position[]): void
}

export function wrapTransaction(open: EngineTransaction, parts: TransactionParts): Transaction {
  const inFlight = new Set<Promise<unknown>>()
  const offsets: [string, Position[]][] = []
  let state: 'open' | 'ending' | 'commit-failed' | 'ended' = 'open'
  const requireOpen = (): void => demand(state === 'open', 'Cannot continue to use transaction once ended')

  return {
    ...createSender({
      ...parts,
      inFlight,
      writerFor({ acks, compression }) {
        requireOpen()
        demand(acks === -1, 'A transaction needs acks: -1')
        if (compression !== 'none') parts.onCompressionIgnored()
        return (records) => open.sendMany(records)
      },
    }),
    async sendOffsets({ consumerGroupId, topics }): Promise<void> {
      requireOpen()
      const [groupId, positions] = [checkName('consumerGroupId', consumerGroupId), toPositions({ topics })]
      offsets.push([groupId, positions])
      await translated(() => open.sendOffsets(groupId, positions))
    },
    async commit(): Promise<void> {
      requireOpen()
      state = 'ending'
      try {
        await Promise.all(inFlight)
        await translated(() => open.commit())
      } catch (error) {
        state = 'commit-failed'
        throw error
      }
      state = 'ended'
      for (const [groupId, positions] of offsets) parts.onOffsetsCommitted(groupId, positions)
    },
    async abort(): Promise<void> {
      // Programs call `abort` in the `catch` of `commit`.
      if (state !== 'commit-failed') requireOpen()
      state = 'ending'
      try {
        await Promise.all(inFlight)
        await translated(() => open.abort())
      } finally {
        state = 'ended'
      }
    },
    // After a failed commit the engine has aborted, so the producer may begin again.
    isActive: () => state === 'open' || state === 'ending',
  }
}
