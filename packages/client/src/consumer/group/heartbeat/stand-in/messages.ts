// What passes between a member's heartbeat and its stand-in, which beats from another thread while the event loop is
// blocked. Each member has a message port of its own.
import type { ConnectionOptions as TlsOptions } from 'node:tls'
import type { MessagePort } from 'node:worker_threads'
import type {
  Address,
  ConsumerGroupHeartbeatRequest,
  ConsumerGroupHeartbeatResponse,
  Draft,
  HeartbeatRequest,
  passwordMechanism,
} from '@tidemark/shared'

export interface Appointment {
  port: MessagePort
  groupId: string
  clientId: string
  connectTimeoutMs: number
  tls: TlsOptions | undefined
  /** With a name alone, the mechanism is code on the main thread. So the stand-in connects while that is free. */
  sasl: Parameters<typeof passwordMechanism>[0] | string | undefined
  sessionTimeoutMs: number
  maxPollIntervalMs: number
}

/** The heartbeat that the member would send next. */
export type NextBeat =
  | { protocol: 'classic'; request: Draft<HeartbeatRequest> & { memberId: string } }
  | {
      protocol: 'consumer'
      request: Draft<ConsumerGroupHeartbeatRequest> & { memberId: string; memberEpoch: number }
    }

export type Duty = NextBeat & { tag: number; intervalMs: number }

export type ToStandIn =
  /** Shows that the event loop runs. */
  { kind: 'pulse'; brokers: Address[] } | { kind: 'duty'; duty: Duty | null }

export type News =
  | {
      kind: 'beaten'
      tag: number
      sentAtMs: number
      response: ConsumerGroupHeartbeatResponse | { errorCode: number }
    }
  /** The event loop was blocked for `maxPollIntervalMs`. */
  | { kind: 'gave-up'; tag: number }

export type FromStandIn =
  | News
  | { kind: 'connected' }
  /** The port carries the mechanism's messages and the broker's answers. Null from the mechanism is its success. */
  | { kind: 'authenticate'; address: Address; port: MessagePort }

/** A clock that all threads share. */
export function processTimeMs(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000
}
