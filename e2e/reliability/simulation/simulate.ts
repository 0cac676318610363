// Runs one seed: faults for a while, then recovery, then an orderly end, then the checkers.
import { messageOf } from '@tidemark/shared'
import { atMostOnce } from './checkers/at-most-once.ts'
import { cleanRebalances } from './checkers/clean-rebalances.ts'
import { commitsFollowWork } from './checkers/commits-follow-work.ts'
import { type Checker, Evidence } from './checkers/evidence.ts'
import { exactlyOnce } from './checkers/exactly-once.ts'
import { honestReceipts } from './checkers/honest-receipts.ts'
import { lagReachesZero, noTransactionIsOpen } from './checkers/lag-reaches-zero.ts'
import { noSurprises } from './checkers/no-surprises.ts'
import { nothingInvented } from './checkers/nothing-invented.ts'
import { nothingLeftOpen } from './checkers/nothing-left-open.ts'
import { nothingLost } from './checkers/nothing-lost.ts'
import { orderHolds } from './checkers/order-holds.ts'
import { sessionsHold } from './checkers/sessions-hold.ts'
import { acknowledgementsFollowWork } from './checkers/share/acknowledgements-follow-work.ts'
import { attemptsAreBounded } from './checkers/share/attempts-are-bounded.ts'
import { locksHold } from './checkers/share/locks-hold.ts'
import { queueDrains } from './checkers/share/queue-drains.ts'
import { takesWhatItCanStart } from './checkers/share/takes-what-it-can-start.ts'
import { stallsAreReported } from './checkers/stalls-are-reported.ts'
import { carelessReader } from './programs/careless.ts'
import { pipelineReader } from './programs/pipeline.ts'
import { pullReader } from './programs/pull.ts'
import { pushReader } from './programs/push.ts'
import { shareReader } from './programs/share.ts'
import { writer } from './programs/writer.ts'
import { GROUP, type GroupKind, kindOf, modesOf, type Scenario, TIMES } from './scenario.ts'
import { Faults } from './world/faults.ts'
import { type Instance, Service } from './world/service.ts'
import { createWorld, type World } from './world/world.ts'

const CHECKERS = {
  nothingLost,
  honestReceipts,
  nothingInvented,
  commitsFollowWork,
  orderHolds,
  atMostOnce,
  exactlyOnce,
  cleanRebalances,
  sessionsHold,
  stallsAreReported,
  lagReachesZero,
  nothingLeftOpen,
  noSurprises,
} satisfies Record<string, Checker>

const SHARE_CHECKERS = {
  nothingLost,
  honestReceipts,
  nothingInvented,
  acknowledgementsFollowWork,
  attemptsAreBounded,
  locksHold,
  takesWhatItCanStart,
  queueDrains,
  nothingLeftOpen,
  noSurprises,
} satisfies Record<string, Checker>

export type CheckerName = keyof typeof CHECKERS | keyof typeof SHARE_CHECKERS

export interface Outcome {
  seed: number
  group: GroupKind
  scenario: Scenario
  /** The first of each checker that found any. */
  violations: { checker: CheckerName; message: string }[]
  counts: Map<string, number>
  trace: string[]
  digest: string
}

const MAX_MEMBERS = 4
const CLOSING_MS = 30_000

export async function simulate(seed: number, group: GroupKind = kindOf(seed)): Promise<Outcome> {
  const world = await createWorld(seed, group)
  const { scenario, history } = world
  const consumers = Array.from(
    { length: scenario.protocol === 'broadcast' ? 2 : MAX_MEMBERS },
    (_, index) => new Service(world, `reader${index}`, read),
  )
  const audiences = scenario.protocol === 'broadcast' ? consumers.map(({ name }) => name) : [GROUP]
  const unheard = (error: unknown): void => void history.surprises.push(`Unhandled: ${stackOf(error)}`)
  process.on('unhandledRejection', unheard)
  await play(world, consumers, audiences).catch(unheard)
  process.off('unhandledRejection', unheard)

  const evidence = new Evidence(world, audiences)
  const violations = Object.entries(group === 'share' ? SHARE_CHECKERS : CHECKERS).flatMap(
    ([checker, check]) => {
      const [message] = check(evidence)
      return message === undefined ? [] : [{ checker: checker as CheckerName, message }]
    },
  )
  const { counts, trace, deliveries } = history
  for (const mode of modesOf(scenario)) if (deliveries.length > 0) history.count(`mode ${mode}`)
  counts.set('records', evidence.records.length).set('deliveries', deliveries.length)
  counts.set('dead letters', evidence.copies.filter(({ deadLetter }) => deadLetter).length)
  counts.set('commits', evidence.commits.length)
  const outcome = {
    seed,
    group,
    scenario,
    violations,
    counts: new Map(counts),
    trace: [...trace],
    digest: history.digest(),
  }
  for (const release of world.afterwards) release()
  return outcome
}

function read(instance: Instance): Promise<void> {
  const { program } = instance.world.scenario
  if (program.kind === 'share') return shareReader(instance, program)
  if (program.kind === 'push') return pushReader(instance, program)
  if (program.kind === 'careless') return carelessReader(instance, program)
  return program.kind === 'pull' ? pullReader(instance, program) : pipelineReader(instance, program)
}

async function play(world: World, consumers: Service[], audiences: string[]): Promise<void> {
  const { scenario, dice, history, cluster } = world
  const { clock } = world.runtime
  const source = new Service(world, 'writer', writer)
  const faults = new Faults(world, consumers, source)
  source.start()
  for (const consumer of consumers.slice(0, scenario.members)) consumer.start()
  while (clock.monotonic() < TIMES.faultsMs) {
    await clock.advance(dice.chance(0.2) ? dice.int(0, 10) : dice.int(0, 2.5 * scenario.meanFaultGapMs))
    faults.strike()
  }

  history.note('fault', 'no more')
  faults.heal()
  source.stop()
  for (const consumer of consumers.slice(0, audiences.length)) consumer.start()
  const isRecovered = (): boolean => {
    const evidence = new Evidence(world, audiences)
    const goals =
      scenario.protocol === 'share'
        ? [queueDrains, noTransactionIsOpen]
        : [lagReachesZero, nothingLost, exactlyOnce]
    return goals.every((check) => [...check(evidence)].length === 0)
  }
  // What a fault has held up still arrives after the last one, and may write or commit. So may a last seek.
  await clock.advance(faults.lingeringMs + scenario.commitIntervalMs + TIMES.heartbeatMs)
  for (let waitMs = 250; clock.monotonic() < TIMES.faultsMs + TIMES.recoveryMs; waitMs *= 1.5) {
    if (source.instance === null && isRecovered()) break
    await clock.advance(waitMs)
  }

  const services = [source, ...consumers]
  for (const service of services) service.stop()
  await clock
    .runUntil(() => services.every(({ instance }) => instance === null), CLOSING_MS)
    .catch((error) => {
      const stuck = services.flatMap(({ instance }) => instance?.process.name ?? [])
      history.leaks.push(`${stuck.join(' and ')} did not close: ${stackOf(error)}`)
    })
  // The markers of a last transaction follow its answer.
  await clock.advance(100)
  await clock.run(cluster.close())
  await clock.advance(CLOSING_MS)
}

function stackOf(error: unknown): string {
  return (error instanceof Error && error.stack) || messageOf(error)
}
