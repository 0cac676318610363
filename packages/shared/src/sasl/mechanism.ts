import { KafkaError } from '../errors/kafka-error.ts'
import type { Runtime } from '../runtime/runtime.ts'

/** One authentication of one connection. */
export interface SaslSession {
  readonly host: string
  readonly port: number
  /** Aborts when the connection closes or its time is up. */
  readonly signal: AbortSignal
  readonly runtime: Runtime
  /** Sends one SASL message and gives the broker's answer. Rejects if the broker refuses it. */
  exchange(message: Uint8Array | string): Promise<Buffer>
}

/** The client's side of a SASL mechanism. `authenticate` runs for each connection and each renewal. */
export interface SaslMechanism {
  readonly mechanism: string
  authenticate(session: SaslSession): Promise<void>
}

export function saslFailure(problem: string): KafkaError {
  return new KafkaError('SASL_AUTHENTICATION_FAILED', problem)
}
