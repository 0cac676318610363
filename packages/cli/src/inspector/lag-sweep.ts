import type { Admin } from '@tidemark/client'
import { mapBounded } from '@tidemark/shared'
import { groupLag, type MeasuredLag } from './group-lag.ts'
import { readLogs, type Topics } from './read-cluster.ts'

/** So many groups' commits are held at once, and share one reading of the logs' ends. */
export const GROUPS_A_SLICE = 200

/**
 * Reads the total lag of many groups, with one request for each. `take` gets null for a group that cannot be read.
 * It stops early once `isWanted` says no.
 */
export async function sweepLags(
  admin: Admin,
  topics: Topics,
  groupIds: readonly string[],
  { take, isWanted }: { take(groupId: string, lag: MeasuredLag | null): void; isWanted(): boolean },
): Promise<void> {
  for (let from = 0; from < groupIds.length && isWanted(); from += GROUPS_A_SLICE) {
    const slice = groupIds.slice(from, from + GROUPS_A_SLICE)
    // Commits are read before the logs' ends, so that a busy group's commit is never past the end.
    const commits = await mapBounded(slice, {}, async (groupId) =>
      isWanted() ? admin.committed(groupId).catch(() => null) : null,
    )
    const names = new Set<string>()
    for (const own of commits) for (const { topic } of own ?? []) names.add(topic)
    const logs = await readLogs(admin, topics, names).catch(() => null)
    for (const [index, groupId] of slice.entries()) {
      const own = commits[index]
      take(groupId, own && logs ? groupLag(groupId, own, [], logs) : null)
    }
  }
}
