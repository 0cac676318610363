import type { PartitionLog } from './partition-log.ts'

export interface RetentionPolicy {
  readonly 'retention.ms': number
  readonly 'retention.bytes': number
}

/** The log start that retention calls for. Only whole segments go, oldest first, the active one included. */
export function retainedFrom(log: PartitionLog, policy: RetentionPolicy, nowMs: number): bigint {
  const { 'retention.ms': maxAgeMs, 'retention.bytes': maxBytes } = policy
  let bytesLeft = log.segments.reduce((sum, segment) => sum + segment.sizeBytes, 0)
  for (const segment of log.segments) {
    const tooOld = maxAgeMs >= 0 && nowMs - segment.largestTimestampMs > maxAgeMs
    const tooMuch = maxBytes >= 0 && bytesLeft - segment.sizeBytes >= maxBytes
    if (!tooOld && !tooMuch) return segment.baseOffset
    bytesLeft -= segment.sizeBytes
  }
  return log.endOffset
}
