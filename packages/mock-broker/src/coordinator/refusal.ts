import { ErrorCode, type ErrorCodeName, KafkaError } from '@tidemark/shared'

/** A request that the coordinator turns down. Its handler answers with the code. */
export class Refusal extends KafkaError {
  declare readonly code: ErrorCodeName

  /** `detail` reaches the client in the responses that have an error message. */
  constructor(code: ErrorCodeName, detail = '') {
    super(code, detail)
  }

  get errorCode(): number {
    return ErrorCode[this.code]
  }

  get errorMessage(): string | null {
    return this.message === '' ? null : this.message
  }
}

/** Runs `operation`; if it is refused, `refused` gives the result instead. */
export function attempt<T>(operation: () => T, refused: (refusal: Refusal) => T): T {
  try {
    return operation()
  } catch (error) {
    if (error instanceof Refusal) return refused(error)
    throw error
  }
}

/** Runs `operation`, and gives NONE or the code of its refusal. */
export function errorCodeOf(operation: () => void): number {
  return attempt<number>(
    () => {
      operation()
      return ErrorCode.NONE
    },
    (refusal) => refusal.errorCode,
  )
}
