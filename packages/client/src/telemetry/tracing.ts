import type * as OpenTelemetry from '@opentelemetry/api'
import {
  type Address,
  formatAddress,
  type HeaderInput,
  isThenable,
  loadLibrary,
  messageOf,
  type TopicPartition,
} from '@tidemark/shared'
import openTelemetry from '../libraries/opentelemetry.cjs'
import { errorType } from './error-type.ts'

interface Outgoing {
  topic: string
  value?: unknown
  headers?: readonly HeaderInput[]
}

interface Incoming extends Outgoing {
  partition: number
  offset: bigint
}

interface Leaders {
  leader(partition: TopicPartition): Address | null
}

/** OpenTelemetry's SDK drops links past this many by default. */
const MAX_LINKS = 128

const headerGetter: OpenTelemetry.TextMapGetter<Outgoing> = {
  keys: ({ headers = [] }) => headers.map((header) => header?.key),
  get({ headers }, key) {
    const value = headers?.findLast((header) => header?.key === key)?.value
    if (typeof value === 'string') return value
    return ArrayBuffer.isView(value) ? Buffer.from(value).toString() : undefined
  },
}

function linksTo(contexts: readonly (OpenTelemetry.SpanContext | undefined)[]): OpenTelemetry.Link[] {
  return contexts.flatMap((context) => (context ? { context } : [])).slice(0, MAX_LINKS)
}

/** The value that all of `items` share, if they do. */
function common<Item, T>(items: readonly Item[], pick: (item: Item) => T): T | undefined {
  const first = items[0] && pick(items[0])
  return items.every((item) => pick(item) === first) ? first : undefined
}

/** Spans for sending and handling, named by OpenTelemetry's messaging conventions. */
export class Tracing {
  readonly #api = loadLibrary(openTelemetry, 'The "tracing" option')
  readonly #tracer = this.#api.trace.getTracer('tidemark')
  readonly #clientId: string
  readonly #leaders: Leaders

  constructor(clientId: string, leaders: Leaders) {
    this.#clientId = clientId
    this.#leaders = leaders
  }

  /**
   * Calls `send`, which resolves to receipts, in one new span. A record that brings a trace context keeps it,
   * and the span links to that. The others are copied, with the span in their headers.
   */
  send<Record extends Outgoing, T>(records: readonly Record[], send: (traced: Record[]) => T): T {
    const { context, propagation, trace, SpanKind } = this.#api
    const brought = records.map((record) => trace.getSpanContext(this.#originOf(record)))
    // The conventions keep the producer kind for a span that consumers will continue.
    const kind = brought.includes(undefined) ? SpanKind.PRODUCER : SpanKind.CLIENT
    const span = this.#start('send', records, { kind, links: linksTo(brought) }, context.active())
    const carrier: { [key: string]: string } = {}
    propagation.inject(trace.setSpan(context.active(), span), carrier)
    const added = Object.entries(carrier).map(([key, value]) => ({ key, value }))
    const traced = records.map((record, index) => {
      if (brought[index] !== undefined) return record
      const others = (record.headers ?? []).filter((header) => !Object.hasOwn(carrier, header?.key))
      return { ...record, headers: [...others, ...added] }
    })
    return this.#endAfter(
      span,
      () => send(traced),
      (receipts) => span.setAttributes(this.#placeOf([receipts].flat() as TopicPartition[])),
    )
  }

  /** Runs `handle` in a consumer span: a child of one record's producer span, or linked to those of a batch. */
  process<T>(records: readonly Incoming[], { groupId }: { groupId: string }, handle: () => T): T {
    const { context, trace, SpanKind, ROOT_CONTEXT } = this.#api
    const origins = records.slice(0, MAX_LINKS).map((record) => this.#originOf(record))
    const only = records.length === 1 ? records[0] : undefined
    const parent = (only && origins[0]) ?? ROOT_CONTEXT
    const links = only ? [] : linksTo(origins.map((origin) => trace.getSpanContext(origin)))
    const attributes = {
      'messaging.consumer.group.name': groupId,
      ...this.#placeOf(records),
      'messaging.kafka.offset': only && Number(only.offset),
    }
    const span = this.#start('process', records, { kind: SpanKind.CONSUMER, links, attributes }, parent)
    return this.#endAfter(span, () => context.with(trace.setSpan(parent, span), handle))
  }

  #originOf(record: Outgoing): OpenTelemetry.Context {
    return this.#api.propagation.extract(this.#api.ROOT_CONTEXT, record, headerGetter)
  }

  #placeOf(partitions: readonly TopicPartition[]): OpenTelemetry.Attributes {
    const leaders = partitions.map((partition) => this.#leaders.leader(partition))
    const leader = common(leaders, (address) => address && formatAddress(address)) ? leaders[0] : null
    return {
      'messaging.destination.partition.id': common(partitions, ({ partition }) => String(partition)),
      'server.address': leader?.host,
      'server.port': leader?.port,
    }
  }

  #start(
    operation: string,
    records: readonly Outgoing[],
    options: OpenTelemetry.SpanOptions,
    parent: OpenTelemetry.Context,
  ): OpenTelemetry.Span {
    const topic = common(records, (record) => record.topic)
    const attributes = {
      'messaging.system': 'kafka',
      'messaging.client.id': this.#clientId,
      'messaging.operation.name': operation,
      'messaging.operation.type': operation,
      'messaging.destination.name': topic,
      'messaging.batch.message_count': records.length > 1 ? records.length : undefined,
      'messaging.kafka.message.tombstone': (records.length === 1 && records[0]?.value === null) || undefined,
      ...options.attributes,
    }
    return this.#tracer.startSpan(
      topic === undefined ? operation : `${operation} ${topic}`,
      { ...options, attributes },
      parent,
    )
  }

  /** Ends the span when `work` has returned, or when the promise that it returns has settled. */
  #endAfter<T>(span: OpenTelemetry.Span, work: () => T, onResult?: (result: unknown) => void): T {
    const failed = (error: unknown): never => {
      span.setAttribute('error.type', errorType(error))
      span.setStatus({ code: this.#api.SpanStatusCode.ERROR, message: messageOf(error) })
      span.end()
      throw error
    }
    const ended = <R>(result: R): R => {
      onResult?.(result)
      span.end()
      return result
    }
    let result: T
    try {
      result = work()
    } catch (error) {
      return failed(error)
    }
    return isThenable(result) ? (result.then(ended, failed) as T) : ended(result)
  }
}

/** Null unless the client has the `tracing` option, in which case OpenTelemetry is loaded. */
export function tracingFor({
  settings,
  metadata,
}: {
  settings: { tracing: boolean; clientId: string }
  metadata: Leaders
}): Tracing | null {
  return settings.tracing ? new Tracing(settings.clientId, metadata) : null
}
