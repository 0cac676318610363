import { apis, type Clock, ErrorCode, type HeartbeatRequest } from '@tidemark/shared'
import type { CoordinatorLink } from '../coordinator-link.ts'
import { type Beat, GOODBYE_TIMEOUT_MS, unlessGone } from './beat.ts'
import type { HeartbeatSettings, Order } from './messages.ts'

/** Heartbeat and LeaveGroup. */
export function classicBeat(
  clock: Clock,
  link: CoordinatorLink,
  settings: HeartbeatSettings,
): Beat<'classic'> {
  const { groupId, instanceId: groupInstanceId, sessionTimeoutMs, heartbeatIntervalMs } = settings
  const timeoutMs = Math.max(heartbeatIntervalMs, sessionTimeoutMs / 3)
  const requestFor = ({ memberId, generation }: Order<'classic'>): HeartbeatRequest => ({
    groupId,
    generationId: generation,
    memberId,
    groupInstanceId,
  })
  const adopt: Beat<'classic'>['adopt'] = ({ errorCode }) => ({ rebalancing: errorCode !== ErrorCode.NONE })
  return {
    adopt,
    next: (order) => ({ protocol: 'classic', request: requestFor(order) }),

    async send(order, signal) {
      const sentAtMs = clock.monotonic()
      const response = await link.call('send a heartbeat to', apis.Heartbeat, requestFor(order), {
        maxVersion: 4,
        timeoutMs,
        signal,
        tolerated: ErrorCode.REBALANCE_IN_PROGRESS,
      })
      return { sentAtMs, answer: adopt(response, sentAtMs) }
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
