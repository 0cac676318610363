// What the suite and a client's process say to each other. It is JSON, so that the two may run different Node versions.
import type { AdapterSettings, ClientFeature } from '../adapters/client-adapter.ts'

/** The calls that the suite makes in a client's process. */
export interface HostCalls {
  describe(): { name: string; features: ClientFeature[] }
  start(settings: AdapterSettings): void
  close(): void
  commit(partition: number, nextOffset: number): void
  commitAsync(partition: number, nextOffset: number): void
  seek(partition: number, nextOffset: number): void
  pause(partition: number): void
  resume(partition: number): void
  startProducer(settings: { brokers: string[]; idempotent?: true }): void
  send(record: { topic: string; key: string | null; value: string }): void
  residentBytes(): number
  /** How many timer callbacks run in that time. */
  countTimers(ms: number): number
  /** Stops keeping the process alive, so that it ends unless the client does. */
  letGo(): void
}

/** How a handler ends: it returns (undefined), throws, closes its consumer first, or blocks the thread first. */
export type Handling = undefined | 'throw' | 'close' | { blockMs: number }

export interface Delivery {
  partition: number
  offset: number
  /** The start of the value, as text. */
  value: string | null
}

export type ToHost =
  | { type: 'call'; id: number; method: keyof HostCalls; args: unknown[] }
  | { type: 'answer'; id: number; handling: Handling }

export type FromHost =
  | { type: 'result'; id: number; value?: unknown; error?: string }
  | { type: 'record'; id: number; delivery: Delivery }
  | { type: 'revoked'; id: number }
  | { type: 'lost' | 'closed-in-handler' }
  | { type: 'stopped'; error: string }
