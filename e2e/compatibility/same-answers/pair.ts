import { setTimeout as sleep } from 'node:timers/promises'
import type { MockCluster } from '@tidemark/mock-broker'
import { type Api, apis, type Draft } from '@tidemark/shared'
import { comparable, type Difference, firstDifference } from './comparable.ts'
import type { Call, Side, Silence } from './side.ts'

const GROUP = 32
const POLL_MS = [1, 2, 5, 10, 20, 50]

let lastInTurn: Promise<unknown> = Promise.resolve()

/** A request whose records are built for each broker, with its own producer ids. */
export type Body<Request> = Draft<Request> | Record<string, unknown>

export type Route<Response> = Pick<Call<unknown, Response>, 'version' | 'node' | 'own'>

/** Ends a walk: after a difference the two brokers may hold different things. */
export class Parted extends Error {
  readonly call: Call
  readonly difference: Difference

  constructor(call: Call, difference: Difference) {
    super(`${call.api.name} differs at ${difference.path || 'the top'}`)
    this.call = call
    this.difference = difference
  }
}

/** Sends each request to Kafka and to the mock, and throws `Parted` unless they answer alike. */
export class Pair {
  readonly kafka: Side
  readonly mock: Side
  readonly cluster: MockCluster
  /** How many answers were compared, by API. */
  readonly counts = new Map<string, number>()
  /** The error codes that both gave, as `API CODE`. */
  readonly errors = new Set<string>()
  readonly history: { call: Call; answer: unknown }[] = []
  readonly #barrier: string
  readonly #patienceMs: number
  #barriers = 0

  constructor(sides: { kafka: Side; mock: Side; cluster: MockCluster }, prefix: string, patienceMs: number) {
    this.kafka = sides.kafka
    this.mock = sides.mock
    this.cluster = sides.cluster
    this.#barrier = `barrier-${prefix}`
    this.#patienceMs = patienceMs
  }

  /** A request that may change something, so it is sent once. Null if neither broker answered. */
  async ask<Req, Res>(
    api: Api<Req, Res>,
    body: Body<NoInfer<Req>>,
    route: Route<NoInfer<Res>>,
  ): Promise<Res | null> {
    const call = { api, body, ...route } as Call<unknown, Res>
    const [kafka, mock] = await Promise.all([this.kafka.send(call), this.mock.send(call)])
    return this.judge(call, kafka, mock)
  }

  /**
   * A write that a leader checks with a transaction's coordinator. Kafka sends such checks in bundles, and translates
   * all the errors of a bundle for the version of its first request, so walks take turns.
   */
  askInTurn<Req, Res>(
    api: Api<Req, Res>,
    body: Body<NoInfer<Req>>,
    route: Route<NoInfer<Res>>,
  ): Promise<Res | null> {
    const answer = lastInTurn.then(() => this.ask(api, body, route))
    lastInTurn = answer.catch(() => undefined)
    return answer
  }

  /** A request that changes nothing. Kafka's replicas and coordinators lag, so it is asked until it has caught up. */
  async read<Req, Res>(
    api: Api<Req, Res>,
    body: Body<NoInfer<Req>>,
    route: Route<NoInfer<Res>>,
  ): Promise<Res | null> {
    const call = { api, body, ...route } as Call<unknown, Res>
    let [kafka, mock] = await Promise.all([this.kafka.send(call), this.mock.send(call)])
    const expected = comparable(mock, this.mock.ids)
    let actual = comparable(kafka, this.kafka.ids)
    await this.until(async (attempt) => {
      if (attempt > 0) kafka = await this.kafka.send(call)
      if (attempt > 0) actual = comparable(kafka, this.kafka.ids)
      return firstDifference(actual, expected) === null
    })
    return this.#record(call, kafka, actual, expected)
  }

  /** Compares two answers that were got some other way. */
  judge<Res>(call: Call<unknown, Res>, kafka: Res | Silence, mock: Res | Silence): Res | null {
    return this.#record(call, kafka, comparable(kafka, this.kafka.ids), comparable(mock, this.mock.ids))
  }

  /** Polls, and says whether the condition came true in time. */
  async until(holds: (attempt: number) => Promise<boolean> | boolean): Promise<boolean> {
    const deadline = Date.now() + this.#patienceMs
    for (let attempt = 0; ; attempt++) {
      if (await holds(attempt)) return true
      if (Date.now() > deadline) return false
      await sleep(POLL_MS[attempt] ?? 100)
    }
  }

  /**
   * Waits until every node of Kafka has acted on the controller's changes so far. A node shows a change before it
   * has acted on it, but it takes changes in turn: once it shows a second mark, it is done with the first.
   */
  async settleMetadata(): Promise<void> {
    for (let round = 0; round < 2; round++) {
      const mark = { name: 'streams.initial.rebalance.delay.ms', value: `${++this.#barriers}` }
      const resource = { resourceType: GROUP, resourceName: this.#barrier }
      await this.#mark(mark)
      for (let node = 1; node <= this.cluster.brokers.length; node++) {
        const resources = [{ ...resource, configurationKeys: [mark.name] }]
        await this.until(async () => {
          const { results } = await this.kafka
            .connection({ node })
            .request(apis.DescribeConfigs, { resources })
          return results[0]?.configs[0]?.value === mark.value
        })
      }
    }
  }

  async removeMark(): Promise<void> {
    await this.#mark()
  }

  #mark(...configs: { name: string; value: string }[]): Promise<unknown> {
    const resources = [{ resourceType: GROUP, resourceName: this.#barrier, configs }]
    return this.kafka.connection({ node: 1 }).request(apis.AlterConfigs, { resources })
  }

  #record<Res>(call: Call<unknown, Res>, answer: Res | Silence, kafka: unknown, mock: unknown): Res | null {
    const { name } = call.api
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1)
    this.history.push({ call: call as Call, answer: kafka })
    const difference = firstDifference(kafka, mock)
    if (difference !== null) throw new Parted(call as Call, difference)
    for (const [, code] of JSON.stringify(kafka).matchAll(/rrorCode":"(?!NONE)(\w+)/g))
      this.errors.add(`${name} ${code}`)
    return typeof answer === 'string' ? null : answer
  }
}
