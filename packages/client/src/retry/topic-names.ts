import { MAX_TOPIC_NAME_LENGTH, topicNameProblem } from '@tidemark/shared'

const HASH_CHARACTERS = 16
/** Leaves room for `.retry.` and the digits of any safe integer. */
const MAX_STEM_LENGTH = MAX_TOPIC_NAME_LENGTH - '.retry.'.length - 16

/** Replayed dead letters go to the retry topic with this delay. */
export const REPLAY_DELAY_MS = 0

/** The group id itself where that makes legal topic names; otherwise what is legal of it, and a hash. */
function stem(groupId: string): string {
  if (groupId.length <= MAX_STEM_LENGTH && topicNameProblem(groupId) === null) return groupId
  const hash = process
    .getBuiltinModule('node:crypto')
    .createHash('sha256')
    .update(groupId)
    .digest('hex')
    .slice(0, HASH_CHARACTERS)
  const legal = groupId.replace(/[^a-zA-Z0-9._-]/gu, '-').slice(0, MAX_STEM_LENGTH - HASH_CHARACTERS - 1)
  return `${legal}-${hash}`
}

/** The topic in which a group's failed records wait for `delayMs`. */
export function retryTopicName(groupId: string, delayMs: number): string {
  return `${stem(groupId)}.retry.${delayMs}`
}

/** The topic that holds a group's dead letters, unless `retry.deadLetterTopic` names another. */
export function deadLetterTopicName(groupId: string): string {
  return `${stem(groupId)}.dlq`
}

/** Matches the group's retry topics of every delay, configured or not. The delay is its first capture. */
export function retryTopicPattern(groupId: string): RegExp {
  return new RegExp(`^${stem(groupId).replaceAll('.', '\\.')}\\.retry\\.(0|[1-9]\\d{0,15})$`)
}

/** What `pattern` matches, less every group's retry and dead-letter topics: groups would feed each other. */
export function withoutRetryTopics(pattern: RegExp): RegExp {
  const lead = pattern.sticky ? '' : '.*?'
  return new RegExp(`^(?!.*\\.(?:retry\\.\\d+|dlq)$)${lead}(?:${pattern.source})`, pattern.flags)
}
