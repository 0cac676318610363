import { KafkaError } from '../errors/kafka-error.ts'
import { partitionKey } from '../records/position.ts'
import type { Assignment, AssignmentInput, Assignor } from './assignor.ts'
import { withholdMoving } from './ownership.ts'

/** Throws unless every assigned partition exists and has one owner, a member that subscribes to its topic. */
export function validateAssignment(
  assignorName: string,
  input: AssignmentInput,
  assignment: Assignment,
): void {
  const refuse = (what: string): Error =>
    new KafkaError('INVALID_ARGUMENT', `The assignor '${assignorName}' ${what}`)
  if (typeof assignment?.entries !== 'function' || Array.isArray(assignment)) {
    throw refuse('must return a Map from member id to partitions')
  }
  const subscriptions = new Map(input.members.map((member) => [member.memberId, new Set(member.topics)]))
  const owners = new Map<string, string>()
  for (const [memberId, partitions] of assignment) {
    const topics = subscriptions.get(memberId)
    if (topics === undefined) throw refuse(`named '${memberId}', which is not a member of the group`)
    if (!Array.isArray(partitions)) throw refuse(`must return an array of partitions for '${memberId}'`)
    for (const { topic, partition } of partitions) {
      const label = partitionKey({ topic, partition })
      const count = input.partitionCounts.get(topic) ?? 0
      if (!Number.isInteger(partition) || partition < 0 || partition >= count) {
        throw refuse(`assigned ${label}, which does not exist`)
      }
      if (!topics.has(topic)) throw refuse(`gave ${label} to '${memberId}', which does not subscribe to it`)
      if (owners.has(label)) throw refuse(`gave ${label} to both '${owners.get(label)}' and '${memberId}'`)
      owners.set(label, memberId)
    }
  }
}

/**
 * Runs any assignor as a group's leader must: the result is validated, has an entry for every member, and
 * for a cooperative assignor leaves out the partitions that their owners have yet to revoke.
 */
export async function runAssignor(assignor: Assignor, input: AssignmentInput): Promise<Assignment> {
  const proposed = await assignor.assign(input)
  validateAssignment(assignor.name, input, proposed)
  const complete = new Map(input.members.map(({ memberId }) => [memberId, proposed.get(memberId) ?? []]))
  return assignor.cooperative ? withholdMoving(complete, input.members) : complete
}
