// What every consuming program shares: its options, its pretended work, and the notes that it keeps.
import {
  type Consumer,
  type ConsumerOptions,
  type ConsumerRecord,
  cooperativeStickyAssignor,
  KafkaError,
  type OffsetStore,
  rangeAssignor,
  roundRobinAssignor,
  stickyAssignor,
  type TopicPartition,
} from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import { GROUP, TIMES, TOPIC } from '../scenario.ts'
import { type Delivery, idOf } from '../world/history.ts'
import type { Instance } from '../world/service.ts'

const ASSIGNORS = {
  'cooperative-sticky': cooperativeStickyAssignor,
  range: rangeAssignor,
  roundrobin: roundRobinAssignor,
  sticky: stickyAssignor,
}

export class Reader {
  readonly audience: string
  readonly #instance: Instance
  readonly #leases = new Map<string, number>()
  #calls = 0

  constructor(instance: Instance) {
    this.#instance = instance
    this.audience = instance.world.scenario.protocol === 'broadcast' ? instance.service : GROUP
  }

  options(): ConsumerOptions {
    const { world, service, stop } = this.#instance
    const { protocol, assignor, staticMembers, outsideStore, commitIntervalMs, maxBufferedBytes } =
      world.scenario
    return {
      groupId: GROUP,
      topics: [TOPIC],
      ...(protocol === 'broadcast' ? { mode: protocol } : { protocol }),
      assignors: protocol === 'classic' ? [ASSIGNORS[assignor]()] : undefined,
      instanceId: staticMembers ? service : undefined,
      offsetStore: outsideStore ? this.#store() : undefined,
      commitIntervalMs,
      maxBufferedBytes,
      commitTimeoutMs: 4000,
      sessionTimeoutMs: TIMES.sessionMs,
      heartbeatIntervalMs: TIMES.heartbeatMs,
      rebalanceTimeoutMs: TIMES.rebalanceMs,
      drainTimeoutMs: TIMES.drainMs,
      fetchMaxWaitMs: 1000,
      signal: stop.signal,
      on: this.#listeners(),
    }
  }

  /** Changes whenever what was read of the partition before no longer tells where reading goes on. */
  leaseOf(place: TopicPartition): string {
    return `${this.#instance.process.name}#${this.#leases.get(partitionKey(place))}`
  }

  /** Notes that the records were handed to the program together. */
  deliver(records: readonly ConsumerRecord[]): Delivery[] {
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
    if (records.length > 0) this.note(`gets ${deliveries.map(idOf).join(' ')}`)
    return deliveries
  }

  end(delivery: Delivery, succeeded: boolean): void {
    const now = this.#instance.world.history.now()
    delivery.ended ??= now
    if (!succeeded || delivery.succeeded) return
    delivery.finished = now
    delivery.succeeded = true
    this.note(`finishes ${idOf(delivery)}`)
  }

  /** How long the next piece of work takes. Only a clean scenario keeps it within the drain time. */
  workMs(): number {
    const { world, dice } = this.#instance
    if (world.healed) return dice.pick([0, 1])
    if (!dice.chance(world.scenario.slowHandlers)) return dice.pick([0, 1, 10, 60])
    world.history.count('slow handler')
    return dice.int(50, world.scenario.clean ? 100 : TIMES.drainMs * 2)
  }

  /** Moves one partition to somewhere in its log, mostly near the end. */
  seek(consumer: Consumer): void {
    const { world, dice } = this.#instance
    const owned = consumer.assignment().filter(({ topic }) => topic === TOPIC)
    const place = owned.length > 0 ? dice.pick(owned) : undefined
    const log = place && world.cluster.topic(TOPIC).partitions[place.partition]
    if (place === undefined || log === undefined) return
    const to = BigInt(Math.max(0, Number(log.lastStableOffset) - dice.int(0, 25)))
    world.history.seeks.push({ ...place, to, audience: this.audience, at: world.history.now() })
    this.note(`seeks ${place.partition} to ${to}`)
    this.moved([place])
    void consumer.seek(place, to)
  }

  moved(places: readonly TopicPartition[]): void {
    for (const key of places.map(partitionKey)) this.#leases.set(key, (this.#leases.get(key) ?? 0) + 1)
  }

  note(what: string): void {
    this.#instance.world.history.note(this.#instance.process.name, what)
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

  /** A durable store that takes time, and now and then fails before or after it has saved. */
  #store(): OffsetStore {
    const { world, process, dice } = this.#instance
    const { audience } = this
    const { history, scenario, runtime } = world
    const falter = async (outcomeUnknown: boolean): Promise<void> => {
      await process.sleep(dice.int(1, 10))
      if (world.healed || scenario.clean || !dice.chance(0.05)) return
      history.count('store failure')
      throw new KafkaError('OFFSET_STORE_FAILED', 'The store is down', { retriable: true, outcomeUnknown })
    }
    return {
      scope: scenario.protocol === 'broadcast' ? 'instance' : 'shared',
      open: () => ({
        async load(places) {
          await falter(false)
          const own = history.commits.filter((commit) => commit.audience === audience)
          return places.flatMap(
            (place) => own.findLast((each) => partitionKey(each) === partitionKey(place)) ?? [],
          )
        },
        async save(positions) {
          for (const position of positions)
            history.commits.push({ ...position, audience, atMs: runtime.clock.now() })
          await falter(true)
        },
      }),
    }
  }
}
