// What every consuming program shares: its options, its pretended work, and the notes that it keeps.
import {
  type Consumer,
  type ConsumerOptions,
  type ConsumerRecord,
  cooperativeStickyAssignor,
  DeserializationError,
  header,
  KafkaError,
  type Position,
  type PullConsumer,
  rangeAssignor,
  roundRobinAssignor,
  stickyAssignor,
  type TopicPartition,
} from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import { tagOf } from '../contents.ts'
import { GROUP, SOURCES, TIMES, TOPIC } from '../scenario.ts'
import { type Delivery, idOf } from '../world/history.ts'
import type { Instance } from '../world/service.ts'
import { hangMs } from './hangs.ts'
import { outsideStore } from './outside-store.ts'
import { probe } from './probe.ts'
import { textSerde } from './serde.ts'

/** A record's value is its bytes, or the text that a serde has made of them. */
export type Value = Buffer | string
export type SourceRecord = ConsumerRecord<Buffer | null, Value | null>

const ASSIGNORS = {
  'cooperative-sticky': cooperativeStickyAssignor,
  range: rangeAssignor,
  roundrobin: roundRobinAssignor,
  sticky: stickyAssignor,
}

export class Reader {
  readonly audience: string
  /** Whether a transaction has taken the consumer's offsets. */
  hasSentOffsets = false
  readonly #instance: Instance
  readonly #leases = new Map<string, number>()
  /** The deliveries whose work has not ended. */
  readonly #open = new Set<Delivery>()
  #calls = 0

  constructor(instance: Instance) {
    this.#instance = instance
    this.audience = instance.world.scenario.protocol === 'broadcast' ? instance.service : GROUP
  }

  options(): ConsumerOptions<Buffer, Value> {
    const instance = this.#instance
    const { world, service, stop } = instance
    const { protocol, assignor, staticMembers, sharedStore, pattern, commitIntervalMs, maxBufferedBytes } =
      world.scenario
    return {
      groupId: GROUP,
      topics: [pattern ? /^in\d?$/ : TOPIC],
      ...(protocol === 'broadcast' ? { mode: protocol } : { protocol: protocol as 'classic' | 'consumer' }),
      assignors: protocol === 'classic' ? [ASSIGNORS[assignor]()] : undefined,
      instanceId: staticMembers || (protocol === 'broadcast' && sharedStore) ? service : undefined,
      offsetStore: outsideStore(instance, this.audience),
      value: textSerde(instance),
      commitIntervalMs,
      maxBufferedBytes,
      commitTimeoutMs: 4000,
      sessionTimeoutMs: TIMES.sessionMs,
      heartbeatIntervalMs: TIMES.heartbeatMs,
      rebalanceTimeoutMs: TIMES.rebalanceMs,
      drainTimeoutMs: TIMES.drainMs,
      fetchMaxWaitMs: TIMES.fetchWaitMs,
      stallTimeoutMs: TIMES.stallMs,
      signal: stop.signal,
      on: this.#listeners(),
    }
  }

  /** Lets the faults and the probe at the consumer. */
  started(consumer: Consumer): void {
    this.#instance.controls = { consumer, seek: () => this.#seekAnywhere(consumer) }
    void probe(this.#instance, consumer, {
      leaseOf: (place) => this.leaseOf(place),
      atWork: (place) =>
        [...this.#open].find(
          (each) => partitionKey(each) === partitionKey(place) && each.lease === this.leaseOf(place),
        )?.offset ?? null,
    })
  }

  /** Changes whenever what was read of the partition before no longer tells where reading goes on. */
  leaseOf(place: TopicPartition): string {
    return `${this.#instance.process.name}#${this.#leases.get(partitionKey(place))}`
  }

  /** Notes that the records were handed to the program together. */
  deliver(records: readonly SourceRecord[]): Delivery[] {
    const { world, process } = this.#instance
    const { history, scenario, runtime } = world
    const call = this.#calls++
    const sinceRenewalMs = runtime.clock.monotonic() - process.renewalSentAtMs
    const deliveries = records.map(
      (record): Delivery => ({
        topic: record.topic,
        partition: record.partition,
        offset: record.offset,
        key: record.key?.toString() ?? null,
        value: String(record.value),
        audience: this.audience,
        process: process.name,
        lease: this.leaseOf(record),
        call,
        sessionAgeMs: scenario.protocol === 'broadcast' ? null : sinceRenewalMs,
        started: history.now(),
        ended: null,
        finished: null,
        succeeded: false,
      }),
    )
    history.deliveries.push(...deliveries)
    for (const [index, delivery] of deliveries.entries()) {
      this.#open.add(delivery)
      this.#use(records[index] as SourceRecord)
    }
    if (records.length > 0) this.note(`gets ${deliveries.map(idOf).join(' ')}`)
    return deliveries
  }

  end(delivery: Delivery, succeeded: boolean): void {
    const now = this.#instance.world.history.now()
    delivery.ended ??= now
    this.#open.delete(delivery)
    if (!succeeded || delivery.succeeded) return
    delivery.finished ??= now
    delivery.succeeded = true
    this.note(`finishes ${idOf(delivery)}`)
  }

  /** Polls, and gives nothing in place of a record that cannot be decoded. */
  poll(consumer: PullConsumer<Buffer | null, Value | null>, maxRecords: number): Promise<SourceRecord[]> {
    return consumer
      .poll({ timeoutMs: 500, maxRecords })
      .catch((error) => this.undecoded(error).then(() => []))
  }

  /** A failed commit only means repeats, so the program goes on. Returns whether it succeeded. */
  async commit(consumer: Consumer, positions?: Position[]): Promise<boolean> {
    try {
      await consumer.commitSync(positions)
      return true
    } catch (error) {
      if (!(error instanceof KafkaError)) throw error
      if (error.code === 'UNFINISHED_WORK')
        this.#instance.world.history.count('commit past unfinished work refused')
      this.note(`cannot commit: ${error.message}`)
      return false
    }
  }

  /** The program passes over a record on purpose. */
  skip(record: ConsumerRecord): void {
    const { history } = this.#instance.world
    history.skips.push({ audience: this.audience, id: idOf(record), atMs: history.now().atMs })
    this.note(`skips ${idOf(record)}`)
  }

  /** Deals with an error from asking for records. Asking again passes over bytes that cannot be decoded. */
  async undecoded(error: unknown): Promise<void> {
    if (!(error instanceof DeserializationError)) throw error
    if (error.retriable) await this.#instance.process.sleep(50)
    else this.skip(error.record)
  }

  /** How long the next piece of work takes. Only a clean scenario keeps it within the drain time. */
  workMs(): number {
    const { world, dice } = this.#instance
    const hungMs = hangMs(this.#instance, 'handler', 0.03)
    if (hungMs > 0) return hungMs
    if (world.healed) return dice.pick([0, 1])
    if (!dice.chance(world.scenario.slowHandlers)) return dice.pick([0, 1, 10, 60])
    world.history.count('slow handler')
    return dice.int(50, world.scenario.clean ? 100 : TIMES.drainMs * 2)
  }

  /** Goes back to a record in hand, unless its partition has moved or changed hands since. */
  seekBack(consumer: Consumer, record: SourceRecord, { lease }: Delivery): void {
    if (lease !== this.leaseOf(record)) return
    this.note(`seeks back to ${partitionKey(record)}@${record.offset}`)
    this.moved([record])
    consumer.seek(record, record.offset).catch((error: KafkaError) => this.note(error.message))
  }

  moved(places: readonly TopicPartition[]): void {
    for (const key of places.map(partitionKey)) this.#leases.set(key, (this.#leases.get(key) ?? 0) + 1)
  }

  note(what: string): void {
    this.#instance.world.history.note(this.#instance.process.name, what)
  }

  /** Moves one partition to somewhere in its log, mostly near the end. */
  #seekAnywhere(consumer: Consumer): void {
    const { world, dice } = this.#instance
    const owned = consumer.assignment().filter(({ topic }) => SOURCES.includes(topic))
    const place = owned.length > 0 ? dice.pick(owned) : undefined
    const topicId = place && world.archive.topicId(place.topic)
    const log = place && topicId && world.cluster.topic(place.topic).partitions[place.partition]
    if (!log) return
    const to = BigInt(Math.max(0, Number(log.lastStableOffset) - dice.int(0, 25)))
    world.history.seeks.push({ ...place, topicId, to, audience: this.audience, at: world.history.now() })
    this.note(`seeks ${partitionKey(place)} to ${to}`)
    // A seek to a record in hand brings back the whole poll, if the consumer cannot see the end of its loop.
    const polls = ['pull', 'careless'].includes(world.scenario.program.kind)
    this.moved(polls && this.#open.size > 0 ? owned : [place])
    void consumer.seek(place, to)
  }

  /** Reads what the checkers do not compare, and perhaps overwrites every byte. */
  #use(record: SourceRecord): void {
    const { scenario, history } = this.#instance.world
    const { key, value, headers } = record
    const isDecoded = typeof value === 'string'
    if (String(header(record, 'tag')) !== tagOf(String(value)) || isDecoded !== (scenario.serde !== null))
      history.surprises.push(`${idOf(record)} has the wrong header, or a value of the wrong type`)
    if (!scenario.scribbles) return
    for (const bytes of [key, value, ...headers.map((each) => each.value)])
      if (Buffer.isBuffer(bytes)) bytes.fill('#')
  }

  #listeners(): ConsumerOptions['on'] {
    const { history } = this.#instance.world
    const changed =
      (event: string) =>
      ({ partitions }: { partitions: TopicPartition[] }): void => {
        this.moved(partitions)
        history.count(`partitions ${event}`)
        this.note(`${event} ${partitions.map(partitionKey).join(' ')}`)
      }
    return {
      assigned: changed('assigned'),
      revoked: changed('revoked'),
      lost: changed('lost'),
      joined: ({ generation }) => this.note(`joined generation ${generation}`),
      committed: ({ positions }) => {
        if (positions.some(({ metadata }) => metadata)) history.count('skip map committed')
        const shown = positions.map((each) => `${partitionKey(each)}@${each.nextOffset}e${each.leaderEpoch}`)
        this.note(`committed ${shown.join(' ')}`)
      },
      offsetReset: (reset) => {
        this.moved([reset])
        history.count(`reset ${reset.reason}`)
      },
    }
  }
}
