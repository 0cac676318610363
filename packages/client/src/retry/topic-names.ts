import { MAX_TOPIC_NAME_LENGTH, topicNameProblem } from '@tidemark/shared'

const HASH_CHARACTERS = 16
/** Leaves room for `.retry.` and the digits of any safe integer. */
const MAX_STEM_LENGTH = MAX_TOPIC_NAME_LENGTH - '.retry.'.length - 16
const RETRY_SUFFIX = '\\.retry\\.(0|[1-9]\\d{0,15})$'
const ANY_RETRY_TOPIC = new RegExp(RETRY_SUFFIX)

/** Replayed dead letters go to the retry topic with this delay. */
export const REPLAY_DELAY_MS = 0

/** What is legal of the group id, and its hash. */
function hashed(groupId: string, separator: string): string {
  const hash = process
    .getBuiltinModule('node:crypto')
    .createHash('sha256')
    .update(groupId)
    .digest('hex')
    .slice(0, HASH_CHARACTERS)
  const legal = groupId.replace(/[^a-zA-Z0-9._-]/gu, '-').slice(0, MAX_STEM_LENGTH - HASH_CHARACTERS - 1)
  return legal + separator + hash
}

function stems(groupId: string): [usual: string, spare: string] {
  const legal = groupId.length <= MAX_STEM_LENGTH && topicNameProblem(groupId) === null
  return [legal ? groupId : hashed(groupId, '-'), hashed(groupId, '.')]
}

/**
 * The names of the topic in which a group's records wait for `delayMs`, or for null of its dead-letter topic.
 * The spare one is for when the usual one is taken. Once a topic has the spare name, copies go there.
 */
export function copyTopicNames(groupId: string, delayMs: number | null): [usual: string, spare: string] {
  const suffix = delayMs === null ? '.dlq' : `.retry.${delayMs}`
  const [usual, spare] = stems(groupId)
  return [usual + suffix, spare + suffix]
}

/** Matches the names of the group's retry topics of every delay, configured or not. */
export function retryTopicPattern(groupId: string): RegExp {
  return new RegExp(`^(?:${stems(groupId).join('|').replaceAll('.', '\\.')})${RETRY_SUFFIX}`)
}

/** The delay in a name that has the form of a retry topic's, and otherwise null. */
export function delayInName(topic: string): number | null {
  const digits = ANY_RETRY_TOPIC.exec(topic)?.[1]
  return digits === undefined ? null : Number(digits)
}

/** Whether some group could have such a topic. Only its records tell whether one does. */
export function looksLikeCopyTopic(topic: string): boolean {
  return topic.endsWith('.dlq') || ANY_RETRY_TOPIC.test(topic)
}

/** The topic that says which of a group's dead letters were replayed. It is also the replays' transactional id. */
export function replayLogName(groupId: string): string {
  return `${hashed(groupId, '.')}.replayed`
}

/** The topic in which operators ask a group's members to dead-letter a record. */
export function unblockLogName(groupId: string): string {
  return `${hashed(groupId, '.')}.unblock`
}

/** Whether it is some group's replay log or unblock log. */
export function isGroupLog(topic: string): boolean {
  return /\.[0-9a-f]{16}\.(?:replayed|unblock)$/.test(topic)
}
