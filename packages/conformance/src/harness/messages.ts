// What the suite and a client's process say to each other. docs/adapter-protocol.md describes it for other languages.
import * as v from 'valibot'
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
  /** Answered once the calls before it have begun. */
  ping(): void
  /** How many timer callbacks run in that time. Only the Node host is asked. */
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

const id = v.number()
const delivery = v.object({ partition: v.number(), offset: v.number(), value: v.nullish(v.string(), null) })

export type FromHost =
  | { type: 'result'; id: number; value?: unknown; error?: string | null }
  | { type: 'record'; id: number; delivery: Delivery }
  | { type: 'revoked'; id: number }
  | { type: 'lost' | 'closed-in-handler' }
  | { type: 'stopped'; error: string }

export const FROM_HOST: v.GenericSchema<unknown, FromHost> = v.variant('type', [
  v.object({ type: v.literal('result'), id, value: v.optional(v.unknown()), error: v.nullish(v.string()) }),
  v.object({ type: v.literal('record'), id, delivery }),
  v.object({ type: v.literal('revoked'), id }),
  v.object({ type: v.picklist(['lost', 'closed-in-handler']) }),
  v.object({ type: v.literal('stopped'), error: v.string() }),
])
