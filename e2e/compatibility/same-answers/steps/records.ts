// Plain and idempotent producers.
import { apis, ErrorCode } from '@tidemark/shared'
import { UNKNOWN_PRODUCER } from '../stand-ins.ts'
import type { Theme, World } from '../world.ts'
import { randomBatch } from './batches.ts'
import { describeProducers } from './inspection.ts'
import { Logs } from './logs.ts'

/** A producer as a client would keep it. Its next batch is now and then out of step. */
export class Producer {
  producerId = UNKNOWN_PRODUCER
  producerEpoch = 0
  readonly #world: World
  readonly #logs: Logs
  readonly #sequences = new Map<string, number>()
  #repeat: (() => Promise<unknown>) | undefined

  constructor(world: World, logs: Logs) {
    this.#world = world
    this.#logs = logs
  }

  become({ producerId, producerEpoch }: { producerId: bigint; producerEpoch: number }): void {
    Object.assign(this, { producerId, producerEpoch })
    this.#sequences.clear()
  }

  /** Who it says it is. */
  claim(): { producerId: bigint; producerEpoch: number } {
    const { producerId, producerEpoch } = this
    const right = { producerId, producerEpoch }
    return this.#world.mostly(
      right,
      { producerId, producerEpoch: Math.max(0, producerEpoch - 1) },
      { producerId, producerEpoch: producerEpoch + 1 },
      { producerId: UNKNOWN_PRODUCER + 1n, producerEpoch },
    )
  }

  async write(transactionalId: string | null, version?: number, place = this.#world.place()): Promise<void> {
    const world = this.#world
    if (this.#repeat !== undefined && world.dice.chance(0.1)) return void (await this.#repeat())
    const key = `${place.name} ${place.partition}`
    const next = this.#sequences.get(key) ?? 0
    const baseSequence = world.mostly(next, next + 1, Math.max(0, next - 1), 0)
    const claim = this.claim()
    const aheadOfCoordinator = version !== undefined && claim.producerEpoch > this.producerEpoch
    const transactional = transactionalId !== null || aheadOfCoordinator
    const batch = randomBatch(world, { ...claim, baseSequence, transactional, aheadOfCoordinator })
    const claimedId = transactionalId && world.mostly(transactionalId, null, `${transactionalId}-other`)
    const send = (): ReturnType<Logs['produce']> => this.#logs.produce([{ place, batch }], claimedId, version)
    this.#repeat = send
    if ((await send())?.errorCode === ErrorCode.NONE) this.#sequences.set(key, baseSequence + batch.count)
  }
}

export async function recordTheme(world: World): Promise<Theme> {
  const { pair, dice } = world
  const logs = new Logs(world)
  await logs.createTopics()
  const producers = [new Producer(world, logs), new Producer(world, logs)]

  function write(): Promise<unknown> {
    const places = world
      .places()
      .topics.flatMap((topic) => topic.partitions.map((partition) => ({ ...topic, partition })))
    return logs.produce(
      places.map((place) => ({ place, batch: randomBatch(world) })),
      null,
    )
  }

  async function init(producer = dice.pick(producers)): Promise<void> {
    const route = world.route(apis.InitProducerId)
    const claim =
      route.version >= 3 && dice.chance(0.3) ? world.mostly(producer.claim(), { producerEpoch: 3 }) : {}
    const answer = await pair.ask(
      apis.InitProducerId,
      { transactionalId: null, transactionTimeoutMs: dice.pick([-1, 1000]), ...claim },
      route,
    )
    if (answer?.errorCode === ErrorCode.NONE) producer.become(answer)
  }

  for (const producer of producers) await init(producer)
  const idempotent = (): Promise<void> => dice.pick(producers).write(null)
  const seldom = [
    init,
    () => logs.changeSetting(),
    () => logs.deleteRecords(),
    () => logs.deleteRecords(),
    async () => {
      const producer = dice.pick(producers)
      producer.become({ producerId: producer.producerId, producerEpoch: producer.producerEpoch + 1 })
    },
  ]
  return {
    steps: [
      write,
      write,
      write,
      idempotent,
      idempotent,
      idempotent,
      ...logs.readers,
      () => describeProducers(world),
      () => dice.pick(seldom)(),
    ],
    audit: () => logs.audit(),
    cleanUp: () => logs.closeSessions(),
  }
}
