// Moves one member towards its target assignment.
//
// | From       | To         | When                                                                       |
// | ---------- | ---------- | -------------------------------------------------------------------------- |
// | any        | unrevoked  | it owns partitions that are not in its target; it keeps its epoch          |
// | any        | unreleased | it has nothing to give up, but others hold some of its target; target epoch |
// | any        | stable     | it holds exactly its target; target epoch                                  |
//
// A member leaves `unrevoked` only by reporting owned partitions without those it was told to give up.
import { type PartitionRef, samePartitions } from './partition-set.ts'

/** In the order of their numbers in a stored record. */
export const PROGRESS_STATES = ['stable', 'unrevoked', 'unreleased'] as const

/** Partitions, each with the epoch at which the member received it. */
export type HeldPartitions = ReadonlyMap<PartitionRef, number>

export interface Progress {
  readonly state: (typeof PROGRESS_STATES)[number]
  readonly epoch: number
  readonly previousEpoch: number
  readonly assigned: HeldPartitions
  readonly revoking: HeldPartitions
}

export const NO_PROGRESS: Progress = {
  state: 'stable',
  epoch: 0,
  previousEpoch: 0,
  assigned: new Map(),
  revoking: new Map(),
}

export interface Goal {
  readonly epoch: number
  readonly target: ReadonlySet<PartitionRef>
  /** What the member says it owns; null if it did not say. */
  readonly owned: ReadonlySet<PartitionRef> | null
  readonly subscriptionChanged: boolean
  /** A target can be older than the member's subscription. */
  isSubscribed(ref: PartitionRef): boolean
  isHeldByAnother(ref: PartitionRef): boolean
}

/** Returns `current` itself when there is no step to take. */
export function reconcile(current: Progress, goal: Goal): Progress {
  const next = nextStep(current, goal)
  const unchanged =
    next.state === current.state &&
    next.epoch === current.epoch &&
    // A member that waits at its new epoch has shown that it knows it, so the previous one lapses.
    (next.state !== 'unreleased' || next.previousEpoch === current.previousEpoch) &&
    samePartitions(next.assigned, current.assigned) &&
    samePartitions(next.revoking, current.revoking)
  return unchanged ? current : next
}

function nextStep(current: Progress, goal: Goal): Progress {
  const { owned } = goal
  const stillOwns = (held: HeldPartitions): boolean => [...held.keys()].some((ref) => owned?.has(ref) ?? true)

  if (current.state === 'unrevoked' && stillOwns(current.revoking)) {
    if (!goal.subscriptionChanged) return current
    const [assigned, unsubscribed] = split(current.assigned, goal.isSubscribed)
    return {
      ...current,
      previousEpoch: current.epoch,
      assigned,
      revoking: new Map([...current.revoking, ...unsubscribed]),
    }
  }
  const previousEpoch = current.epoch
  const [assigned, revoking] = split(
    current.assigned,
    (ref) => goal.target.has(ref) && goal.isSubscribed(ref),
  )
  if (stillOwns(revoking))
    return { state: 'unrevoked', epoch: current.epoch, previousEpoch, assigned, revoking }

  let state: Progress['state'] = 'stable'
  for (const ref of goal.target) {
    if (assigned.has(ref) || !goal.isSubscribed(ref)) continue
    if (goal.isHeldByAnother(ref)) state = 'unreleased'
    else assigned.set(ref, goal.epoch)
  }
  return { state, epoch: goal.epoch, previousEpoch, assigned, revoking: new Map() }
}

function split(
  held: HeldPartitions,
  keeps: (ref: PartitionRef) => boolean,
): [kept: Map<PartitionRef, number>, rest: Map<PartitionRef, number>] {
  const kept = new Map<PartitionRef, number>()
  const rest = new Map<PartitionRef, number>()
  for (const [ref, epoch] of held) (keeps(ref) ? kept : rest).set(ref, epoch)
  return [kept, rest]
}
