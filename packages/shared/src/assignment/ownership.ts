import { partitionKey } from '../records/position.ts'
import type { Assignment, GroupMember } from './assignor.ts'

/**
 * Who owns each claimed partition, by label. The claim of the latest generation holds: an earlier one
 * comes from a member that missed a rebalance. Two claims of one generation give `null`, a dispute.
 */
export function ownersOf(members: readonly GroupMember[]): Map<string, GroupMember | null> {
  const owners = new Map<string, GroupMember | null>()
  const generations = new Map<string, number>()
  for (const member of members) {
    const generation = member.generation ?? -1
    for (const partition of member.owned) {
      const label = partitionKey(partition)
      const rival = generations.get(label)
      if (rival === undefined || generation > rival) {
        owners.set(label, member)
        generations.set(label, generation)
      } else if (generation === rival && owners.get(label) !== member) owners.set(label, null)
    }
  }
  return owners
}

/**
 * Leaves out every partition that another member still owns. That member sees it missing from its own
 * assignment, revokes it and rejoins, and the next rebalance hands it over.
 */
export function withholdMoving(assignment: Assignment, members: readonly GroupMember[]): Assignment {
  const owners = ownersOf(members)
  return new Map(
    Array.from(assignment, ([memberId, partitions]) => [
      memberId,
      partitions.filter((partition) => {
        const owner = owners.get(partitionKey(partition))
        return owner === undefined || owner?.memberId === memberId
      }),
    ]),
  )
}
