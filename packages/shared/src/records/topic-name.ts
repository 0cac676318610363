export const MAX_TOPIC_NAME_LENGTH = 249

/** Why Kafka would refuse this topic name, or null if it is legal. */
export function topicNameProblem(name: string): string | null {
  if (name === '') return 'it is empty'
  if (name === '.' || name === '..') return 'it cannot be "." or ".."'
  if (name.length > MAX_TOPIC_NAME_LENGTH) return `it is longer than ${MAX_TOPIC_NAME_LENGTH} characters`
  return /^[a-zA-Z0-9._-]+$/.test(name) ? null : 'it may hold only ASCII letters, digits, ".", "_" and "-"'
}
