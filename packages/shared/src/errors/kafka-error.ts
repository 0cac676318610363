import { type ErrorCodeName, RETRIABLE_CODES } from './error-codes.ts'
import type { LocalErrorCode } from './local-error-code.ts'

/** Kafka's own name for an error, or Tidemark's where Kafka has none. */
export type KafkaErrorCode = ErrorCodeName | LocalErrorCode

export interface KafkaErrorDetails {
  cause?: unknown
  retriable?: boolean
  outcomeUnknown?: boolean
  broker?: string
  groupId?: string
  topic?: string
  partition?: number
  offset?: bigint
}

const BRAND = Symbol.for('tidemark.KafkaError')

/** Every failure that Tidemark reports. Branch on `code`; the message is for people. */
export class KafkaError extends Error {
  readonly code: KafkaErrorCode
  /** Whether the same call may succeed later. */
  readonly retriable: boolean
  /** For a send or a commit: true if the broker may have stored it despite this error. */
  readonly outcomeUnknown: boolean
  /** The broker concerned, as `host:port`. */
  declare readonly broker?: string
  declare readonly groupId?: string
  declare readonly topic?: string
  declare readonly partition?: number
  declare readonly offset?: bigint

  constructor(code: KafkaErrorCode, message: string, details: KafkaErrorDetails = {}) {
    const { cause, retriable = RETRIABLE_CODES.has(code), outcomeUnknown = false, ...subject } = details
    super(message, cause === undefined ? undefined : { cause })
    this.code = code
    this.retriable = retriable
    this.outcomeUnknown = outcomeUnknown
    Object.assign(this, subject)
  }

  static {
    Object.defineProperty(KafkaError.prototype, BRAND, { value: true })
    // Packages that are installed apart each hold this class, and `instanceof` must take the errors of all.
    Object.defineProperty(KafkaError, Symbol.hasInstance, {
      value(this: typeof KafkaError, value: unknown): boolean {
        return this === KafkaError
          ? BRAND in Object(value)
          : Object.prototype.isPrototypeOf.call(this.prototype, value as object)
      },
    })
  }

  override get name(): string {
    return 'KafkaError'
  }

  /** Lets `JSON.stringify` and JSON loggers take the error: the offset becomes a decimal string. */
  toJSON(): object {
    return { ...this, name: this.name, message: this.message, offset: this.offset?.toString() }
  }
}

/** The text of anything thrown. Errors from another realm, as under Jest, fail `instanceof Error`. */
export function messageOf(thrown: unknown): string {
  const { message, code } = (thrown ?? {}) as { message?: unknown; code?: unknown }
  if (typeof message === 'string' && message !== '') return message
  if (typeof code === 'string') return code
  try {
    return String(thrown)
  } catch {
    return Object.prototype.toString.call(thrown)
  }
}

export function abortedError(signal: AbortSignal): KafkaError {
  return new KafkaError('ABORTED', 'The call was aborted by its signal', { cause: signal.reason })
}

export function invalidArgument(message: string, details?: KafkaErrorDetails): KafkaError {
  return new KafkaError('INVALID_ARGUMENT', message, details)
}
