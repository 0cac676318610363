// What the run of crashes shares with its members. The records are those of the chaos run.
export const OUTPUT_TOPIC = 'effects'
export const GROUP_IDS: readonly string[] = ['to-kafka', 'to-postgres']
export const SESSION_TIMEOUT_MS = 3000
