/** Failures that Tidemark finds by itself, for which Kafka has no code. */
export type LocalErrorCode =
  | 'ABORTED'
  | 'CLOSED'
  | 'INVALID_ARGUMENT'
  | 'INVALID_OPTION'
  | 'LIMIT_EXCEEDED'
  | 'MALFORMED_MESSAGE'
  | 'MISSING_DEPENDENCY'
  | 'OFFSET_STORE_FAILED'
  | 'TIMED_OUT'
