// Collects what a handler sends. Nothing reaches a producer before the call has succeeded.
import { invalidArgument } from '@tidemark/shared'
import type { Cluster } from '../../../cluster/cluster.ts'
import { checkRecord, copyRecord, type WireRecord } from '../../../producer/producer-record.ts'
import { type Input, isPending, RecordSerializer } from '../../../producer/record-serializer.ts'
import { type Tracing, tracingFor } from '../../../telemetry/tracing.ts'
import type { HandlerContext } from '../push-consumer.ts'
import type { TransactionOptions } from './options.ts'

const SERIALIZE_TIMEOUT_MS = 60_000

/** Gives each call of a handler its `send`. */
export class OutputCollector {
  readonly #cluster: Cluster
  readonly #autoCreate: boolean | undefined
  readonly #serializer: RecordSerializer
  readonly #tracing: Tracing | null
  readonly #outputs = new WeakMap<HandlerContext, readonly WireRecord[]>()

  constructor(cluster: Cluster, options: TransactionOptions<never, never>['producer'] = {}) {
    this.#cluster = cluster
    this.#autoCreate = options.autoCreateTopics
    this.#serializer = new RecordSerializer(options, cluster.clock, SERIALIZE_TIMEOUT_MS)
    this.#tracing = tracingFor(cluster)
  }

  /** What a call that has succeeded sent. */
  of(context: HandlerContext): readonly WireRecord[] {
    return this.#outputs.get(context) ?? []
  }

  /** The wrapped handler succeeds only once its outputs are serialized and their topics are known. */
  wrap<Given, Context extends HandlerContext>(
    handler: (given: Given, context: Context) => unknown,
  ): (given: Given, context: Context) => Promise<void> {
    return async (given, context) => {
      const records: Input[] = []
      let open = true
      const send = (record: Input): void => {
        if (!open)
          throw invalidArgument('Cannot send: the handler has ended. Await whatever calls context.send')
        this.#add(records, record)
      }
      try {
        await handler(given, Object.assign(context, { send, succeeded }))
      } finally {
        open = false
      }
      this.#outputs.set(
        context,
        records.some(this.#isUnready) ? await this.#ready(records) : (records as WireRecord[]),
      )
    }
  }

  #add(records: Input[], record: Input): void {
    const copy = copyRecord(this.#serializer.serialize(record, true))
    if (!isPending(copy)) checkRecord(copy, Number.POSITIVE_INFINITY)
    const keep = (kept: Input[]): never[] => {
      records.push(...kept)
      return []
    }
    // The transaction writes it outside the handler's span, so the record takes its trace context along.
    if (this.#tracing === null) keep([copy])
    else this.#tracing.send([copy as WireRecord], keep)
  }

  readonly #isUnready = (record: Input): boolean =>
    isPending(record) || this.#cluster.metadata.topic(record.topic) === undefined

  async #ready(records: readonly Input[]): Promise<WireRecord[]> {
    const ready: WireRecord[] = []
    for (const record of records) {
      const serialized = { ...record, key: await record.key, value: await record.value }
      ready.push(checkRecord(serialized, Number.POSITIVE_INFINITY))
    }
    const topics = [...new Set(ready.map(({ topic }) => topic))]
    await this.#cluster.requireTopics(topics, { autoCreate: this.#autoCreate })
    return ready
  }
}

function succeeded(): never {
  throw invalidArgument(
    "A batch cannot succeed in part with delivery 'exactly-once', since nothing tells which outputs are whose. Use onRecord",
  )
}
