import type * as OpenTelemetry from '@opentelemetry/api'
import { type ConsumerRecord, type HeaderInput, isThenable, messageOf } from '@tidemark/shared'
import { loadPeer } from '../libraries/load-library.ts'

interface Outgoing {
  topic: string
  headers?: readonly HeaderInput[]
}

type Incoming = Pick<ConsumerRecord, 'topic' | 'partition' | 'offset' | 'headers'>

/** OpenTelemetry's SDK drops links past this many by default. */
const MAX_LINKS = 128

const headerGetter: OpenTelemetry.TextMapGetter<Incoming> = {
  keys: ({ headers }) => headers.map((header) => header.key),
  get: ({ headers }, key) => headers.findLast((header) => header.key === key)?.value?.toString(),
}

/** Spans for sending and handling, named by OpenTelemetry's messaging conventions. */
export class Tracing {
  readonly #api = loadPeer<typeof OpenTelemetry>('@opentelemetry/api', 'The "tracing" option')
  readonly #tracer = this.#api.trace.getTracer('tidemark')
  readonly #clientId: string

  constructor(clientId: string) {
    this.#clientId = clientId
  }

  /** Calls `send` with copies of the records whose headers carry one new producer span. */
  send<Record extends Outgoing, T>(records: readonly Record[], send: (traced: Record[]) => T): T {
    const { context, propagation, trace, SpanKind } = this.#api
    const span = this.#start('send', records, { kind: SpanKind.PRODUCER }, context.active())
    const carrier: { [key: string]: string } = {}
    propagation.inject(trace.setSpan(context.active(), span), carrier)
    const added = Object.entries(carrier).map(([key, value]) => ({ key, value }))
    const traced = records.map((record) => ({
      ...record,
      headers: [...(record.headers ?? []).filter((header) => !Object.hasOwn(carrier, header?.key)), ...added],
    }))
    return this.#endAfter(span, () => send(traced))
  }

  /** Runs `handle` in a consumer span: a child of one record's producer span, or linked to those of a batch. */
  process<T>(records: readonly Incoming[], { groupId }: { groupId: string }, handle: () => T): T {
    const { context, propagation, trace, SpanKind, ROOT_CONTEXT } = this.#api
    const origins = records
      .slice(0, MAX_LINKS)
      .map((record) => propagation.extract(ROOT_CONTEXT, record, headerGetter))
    const only = records.length === 1 ? records[0] : undefined
    const parent = (only && origins[0]) ?? ROOT_CONTEXT
    const links = only
      ? []
      : origins.flatMap((origin) => trace.getSpanContext(origin) ?? []).map((linked) => ({ context: linked }))
    const attributes = {
      'messaging.consumer.group.name': groupId,
      'messaging.destination.partition.id': records[0] && String(records[0].partition),
      'messaging.kafka.offset': only && Number(only.offset),
    }
    const span = this.#start('process', records, { kind: SpanKind.CONSUMER, links, attributes }, parent)
    return this.#endAfter(span, () => context.with(trace.setSpan(parent, span), handle))
  }

  #start(
    operation: string,
    records: readonly { topic: string }[],
    options: OpenTelemetry.SpanOptions,
    parent: OpenTelemetry.Context,
  ): OpenTelemetry.Span {
    const topic = records.every((record) => record.topic === records[0]?.topic)
      ? records[0]?.topic
      : undefined
    const attributes = {
      'messaging.system': 'kafka',
      'messaging.client.id': this.#clientId,
      'messaging.operation.name': operation,
      'messaging.operation.type': operation,
      'messaging.destination.name': topic,
      'messaging.batch.message_count': records.length > 1 ? records.length : undefined,
      ...options.attributes,
    }
    return this.#tracer.startSpan(
      topic === undefined ? operation : `${operation} ${topic}`,
      { ...options, attributes },
      parent,
    )
  }

  /** Ends the span when `work` has returned, or when the promise that it returns has settled. */
  #endAfter<T>(span: OpenTelemetry.Span, work: () => T): T {
    const failed = (error: unknown): never => {
      const { code, name } = Object(error) as { code?: unknown; name?: unknown }
      span.setAttribute('error.type', String(code ?? name ?? '_OTHER'))
      span.setStatus({ code: this.#api.SpanStatusCode.ERROR, message: messageOf(error) })
      span.end()
      throw error
    }
    const ended = <R>(result: R): R => {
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
}: {
  settings: { tracing: boolean; clientId: string }
}): Tracing | null {
  return settings.tracing ? new Tracing(settings.clientId) : null
}
