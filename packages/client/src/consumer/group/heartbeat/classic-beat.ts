import { apis, type Clock, ErrorCode } from '@tidemark/shared'
import type { CoordinatorLink } from '../coordinator-link.ts'
import { type Beat, GOODBYE_TIMEOUT_MS, unlessGone } from './beat.ts'
import type { HeartbeatSettings } from './messages.ts'

/** Heartbeat and LeaveGroup. */
export function classicBeat(
  clock: Clock,
  link: CoordinatorLink,
  settings: HeartbeatSettings,
): Beat<'classic'> {
  const { groupId, instanceId: groupInstanceId, sessionTimeoutMs, heartbeatIntervalMs } = settings
  const timeoutMs = Math.max(heartbeatIntervalMs, sessionTimeoutMs / 3)
  return {
    async send({ memberId, generation: generationId }, signal) {
      const sentAtMs = clock.monotonic()
      const { errorCode } = await link.call(
        'send a heartbeat to',
        apis.Heartbeat,
        { groupId, generationId, memberId, groupInstanceId },
        { maxVersion: 4, timeoutMs, signal, tolerated: ErrorCode.REBALANCE_IN_PROGRESS },
      )
      return { sentAtMs, answer: { rebalancing: errorCode !== ErrorCode.NONE } }
    },

    async sayGoodbye(memberId, signal) {
      await link
        .call(
          'leave',
          apis.LeaveGroup,
          (version) => (version >= 3 ? { groupId, members: [{ memberId }] } : { groupId, memberId }),
          { maxVersion: 5, timeoutMs: GOODBYE_TIMEOUT_MS, signal },
        )
        .catch(unlessGone)
    },
  }
}
