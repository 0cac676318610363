import { messageOf, systemRuntime } from '@tidemark/shared'
import { demand } from '../errors/arguments.ts'
import type { Logger } from './logger.ts'

/** What a listener receives. */
export interface InstrumentationEvent<Payload> {
  id: string
  type: string
  timestamp: number
  payload: Payload
}

/** Removes the listener that `on` added. */
export type RemoveInstrumentationEventListener<_Name = string> = () => void

interface RequestIdentity {
  apiKey: number
  apiName: string
  apiVersion: number
  broker: string
  clientId: string
  correlationId: number
  createdAt: number
  sentAt: number
  pendingDuration: number
}

/** The payloads of the events that producers, consumers and admins all have. */
export interface ConnectionPayloads {
  CONNECT: null
  DISCONNECT: null
  REQUEST: RequestIdentity & { duration: number; size: number }
  REQUEST_TIMEOUT: RequestIdentity
  REQUEST_QUEUE_SIZE: { broker: string; clientId: string; queueSize: number }
}

export type ConnectEvent = InstrumentationEvent<null>
export type DisconnectEvent = InstrumentationEvent<null>
export type RequestEvent = InstrumentationEvent<ConnectionPayloads['REQUEST']>
export type RequestTimeoutEvent = InstrumentationEvent<ConnectionPayloads['REQUEST_TIMEOUT']>
export type RequestQueueSizeEvent = InstrumentationEvent<ConnectionPayloads['REQUEST_QUEUE_SIZE']>

type EventName<Part extends string, Key> = Key extends `REQUEST${string}`
  ? `${Part}.network.${Lowercase<Key>}`
  : `${Part}.${Lowercase<Key & string>}`

/** The names of a part's events, such as `{ CONNECT: 'producer.connect' }`. */
export type EventNames<Part extends string, Payloads> = { [Key in keyof Payloads]: EventName<Part, Key> }

type PayloadOf<Part extends string, Payloads, Name> = {
  [Key in keyof Payloads]: EventName<Part, Key> extends Name ? Payloads[Key] : never
}[keyof Payloads]

/** What producers, consumers and admins have in common. */
export interface Instrumented<Part extends string, Payloads> {
  connect(): Promise<void>
  disconnect(): Promise<void>
  logger(): Logger
  readonly events: EventNames<Part, Payloads>
  on<Name extends EventNames<Part, Payloads>[keyof Payloads]>(
    name: Name,
    listener: (event: InstrumentationEvent<PayloadOf<Part, Payloads, Name>>) => unknown,
  ): RemoveInstrumentationEventListener
}

export interface Emits<Payloads> {
  emit<Key extends keyof Payloads>(key: Key, payload: Payloads[Key]): void
  hears(key: keyof Payloads): boolean
}

type Listener = (event: InstrumentationEvent<never>) => unknown

const CONNECTION_KEYS = ['CONNECT', 'DISCONNECT', 'REQUEST', 'REQUEST_TIMEOUT', 'REQUEST_QUEUE_SIZE']

export class Instrumentation<Part extends string, Payloads> implements Emits<Payloads> {
  readonly events: EventNames<Part, Payloads>
  readonly #listeners = new Map<string, Listener[]>()
  readonly #logger: Logger
  #emitted = 0

  constructor(part: Part, logger: Logger, ownKeys: readonly (keyof Payloads & string)[] = []) {
    const names = [...CONNECTION_KEYS, ...ownKeys].map((key) => [
      key,
      `${part}.${key.startsWith('REQUEST') ? 'network.' : ''}${key.toLowerCase()}`,
    ])
    this.events = Object.fromEntries(names)
    this.#logger = logger
  }

  readonly on = (name: string, listener: Listener): RemoveInstrumentationEventListener => {
    const known: string[] = Object.values(this.events)
    demand(known.includes(name), `There is no event "${name}". The events are ${known.join(', ')}`)
    demand(typeof listener === 'function', `The listener of "${name}" must be a function`)
    const entry: Listener = (event) => listener(event)
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), entry])
    return () => {
      this.#listeners.set(name, this.#listeners.get(name)?.filter((other) => other !== entry) ?? [])
    }
  }

  hears(key: keyof Payloads): boolean {
    return Boolean(this.#listeners.get(this.events[key])?.length)
  }

  /** A listener's failure is logged, and disturbs neither the engine nor other listeners. */
  emit<Key extends keyof Payloads>(key: Key, payload: Payloads[Key]): void {
    if (!this.hears(key)) return
    const type = this.events[key]
    const event = {
      // kafkajs declares a string, and gives a number.
      id: this.#emitted++ as unknown as string,
      type,
      timestamp: systemRuntime.clock.now(),
      payload: payload as never,
    }
    for (const listener of this.#listeners.get(type) ?? []) {
      new Promise((resolve) => resolve(listener(event))).catch((error: unknown) =>
        this.#logger.error(`A listener failed: ${messageOf(error)}`, { eventName: type }),
      )
    }
  }
}
