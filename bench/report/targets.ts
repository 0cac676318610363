// The targets, each as a ratio between medians of one run.
import type { BrokerName } from '../harness/broker.ts'
import { type Entrant, PEERS, type Result } from '../harness/contest.ts'
import { quantile } from '../programs/meter.ts'
import { METRICS_SYSTEMS } from '../scenarios/metrics.ts'
import { TENFOLD } from '../scenarios/scale.ts'
import { CODECS } from '../scenarios/throughput.ts'
import { type Figure, highest, median, NAMES, short, valuesOf } from './figures.ts'

export interface Verdict {
  work: string
  target: string
  broker: BrokerName
  measured: string
  met: boolean
}

type Finding = Pick<Verdict, 'measured' | 'met'> | null
/** Looks in the results of the broker being judged, unless another is named. */
type Find = (scenario: string, entrant: Entrant, variant?: string, broker?: BrokerName) => Result | undefined
type Target = [work: string, target: string, judge: (find: Find, broker: BrokerName) => Finding]

/** The consumer's default `maxBufferedBytes`. */
const BUDGET_MB = 16

function times(ratio: number): string {
  return `${short(ratio)}×`
}

/** How many times better Tidemark is than the best of `peers`. A peer that failed leaves no best. */
function lead(find: Find, scenario: string, figure: Figure, peers: readonly Entrant[], variant?: string) {
  const ours = median(find(scenario, 'tidemark', variant), figure)
  if (ours === null || peers.some((peer) => find(scenario, peer)?.error !== undefined)) return null
  const leads = peers.flatMap((peer) => {
    const theirs = median(find(scenario, peer), figure)
    if (theirs === null) return []
    return { ratio: figure === 'recordsPerSecond' ? ours / theirs : theirs / ours, peer: NAMES[peer] }
  })
  return leads.sort((a, b) => a.ratio - b.ratio)[0] ?? null
}

/** CPU a record decides only if the rate falls short while the broker works harder than the client. */
function rate(work: string, scenario: string, least: number, variant?: string): Target {
  const judge = (find: Find): Finding => {
    const byRate = lead(find, scenario, 'recordsPerSecond', PEERS, variant)
    const byCpu = lead(find, scenario, 'cpuMicros', PEERS, variant)
    if (byRate === null || byCpu === null) return null
    const ours = find(scenario, 'tidemark', variant)
    const brokerBound = (median(ours, 'brokerCpuMicros') ?? 0) >= (median(ours, 'cpuMicros') as number)
    const onCpu = byRate.ratio < least && brokerBound && byCpu.ratio >= least
    return {
      measured: `${times(byRate.ratio)} ${byRate.peer} (CPU ${times(byCpu.ratio)}${onCpu ? ', which counts' : ''})`,
      met: byRate.ratio >= least || onCpu,
    }
  }
  return [work, `≥ ${least}× the best peer`, judge]
}

function quicker(work: string, scenario: string, figure: Figure, least: number, only?: Entrant): Target {
  const judge = (find: Find): Finding => {
    const best = lead(find, scenario, figure, only === undefined ? PEERS : [only])
    return best && { measured: `${times(best.ratio)} ${best.peer}`, met: best.ratio >= least }
  }
  return [work, `≥ ${least}× as fast as ${only ?? 'the best peer'}`, judge]
}

function ratio(
  figure: Figure,
  above: Result | undefined,
  below: Result | undefined,
  holds: (ratio: number) => boolean,
): Finding {
  const [top, bottom] = [median(above, figure), median(below, figure)]
  return top === null || bottom === null ? null : { measured: times(top / bottom), met: holds(top / bottom) }
}

function serving(work: string, scenario: string): Target {
  const judge: Target[2] = (find, broker) =>
    broker === 'mock'
      ? ratio(
          'recordsPerSecond',
          find(scenario, 'floor'),
          find(scenario, 'floor', undefined, 'kafka'),
          (it) => it >= 1,
        )
      : null
  return [work, "≥ 1× Kafka's rate", judge]
}

function newCluster(work: string, variant?: string): Target {
  const judge: Target[2] = (find, broker) =>
    broker === 'mock'
      ? ratio(
          'ms',
          find('new-cluster', 'tidemark', undefined, 'kafka'),
          find('new-cluster', 'tidemark', variant),
          (it) => it >= 100,
        )
      : null
  return [work, '≥ 100× as fast as a new Kafka', judge]
}

function growth(work: string, scenario: string): Target {
  const judge = (find: Find): Finding =>
    ratio('ms', find(scenario, 'tidemark', TENFOLD), find(scenario, 'tidemark'), (it) => it <= 10)
  return [work, '≤ 10× the time', judge]
}

function budget(work: string, scenario: string): Target {
  const judge = (find: Find): Finding => {
    const peak = highest(find(scenario, 'tidemark', TENFOLD), 'peakBufferedMb')
    return peak === null ? null : { measured: `${short(peak)} MiB`, met: peak <= BUDGET_MB }
  }
  return [work, `≤ its budget of ${BUDGET_MB} MiB`, judge]
}

/** The cost is smaller than the spread between rounds, so each run is compared with its neighbour in the same round. */
function metricsCost(work: string, scenario: string, system: string): Target {
  const judge = (find: Find): Finding => {
    const [time, cpu] = (['ms', 'cpuMicros'] as const).map((figure) => {
      const off = valuesOf(find(scenario, 'tidemark'), figure)
      const on = valuesOf(find(scenario, 'tidemark', system), figure)
      const ratios = on.flatMap((value, round) => (off[round] === undefined ? [] : value / off[round]))
      return ratios.length === 0 ? undefined : quantile(ratios, 0.5)
    })
    if (time === undefined || cpu === undefined) return null
    return { measured: `${times(time)} (CPU ${times(cpu)})`, met: time < 1.1 && cpu < 1.1 }
  }
  return [work, '< 1.1× the time and CPU without', judge]
}

const TARGETS: Target[] = [
  rate('Push consumer, a handler call a record', 'consume', 3),
  rate('The same with an `async` handler', 'consume-async', 3),
  rate('Batches by `poll`', 'consume-batches', 2),
  rate('Batches by `onBatch`', 'consume-batches', 2, 'onBatch'),
  rate('`sendMany`', 'produce', 3),
  rate('`sendMany` of strings', 'produce-strings', 3),
  rate('`send`, a promise a record', 'send', 2),
  ...[
    ['10 KB values', '10kb'],
    ['10 KB values with lz4', '10kb-lz4'],
    ...CODECS.map((codec) => [`with ${codec}`, codec]),
  ].flatMap(([what, id]) => [
    rate(`Produce ${what}`, `produce-${id}`, 1),
    rate(`Consume ${what}`, `consume-${id}`, 1),
  ]),
  ...METRICS_SYSTEMS.flatMap((system) => [
    metricsCost(`Consume with ${system} metrics`, 'metrics', system),
    metricsCost(`Consume with ${system} metrics and an \`async\` handler`, 'metrics-async', system),
  ]),
  quicker('Latency at 1,000 records/s, p50', 'latency', 'p50Ms', 1),
  quicker('Latency at 1,000 records/s, p99', 'latency', 'p99Ms', 1),
  [
    'Peak RSS over a million records',
    '≤ 0.6× kafkajs',
    (find) => ratio('peakRssMb', find('memory', 'tidemark'), find('memory', 'kafkajs'), (it) => it <= 0.6),
  ],
  quicker("`ordering: 'key'` with a 10 ms handler", 'key-order', 'ms', 80),
  quicker('Exactly once to Kafka, in key order', 'once-kafka', 'ms', 40, 'kafkajs'),
  [
    'Exactly once to PostgreSQL',
    '≥ 0.5× the rate of at least once',
    (find) =>
      ratio(
        'ms',
        find('once-postgres', 'tidemark', 'at least once'),
        find('once-postgres', 'tidemark'),
        (it) => it >= 0.5,
      ),
  ],
  [
    'Two workers on a handler that hashes',
    '≥ 1.6× one',
    (find) =>
      ratio('ms', find('workers', 'tidemark', 'one worker'), find('workers', 'tidemark'), (it) => it >= 1.6),
  ],
  quicker('Import', 'start-up', 'importMs', 1, 'kafkajs'),
  quicker('Process start to first record', 'start-up', 'ms', 1, 'kafkajs'),
  [
    'Longest wait on partitions that stay in a rebalance',
    'no pause: ≤ 0.1× an eager group',
    (find) =>
      ratio(
        'longestDelayMs',
        find('rebalance', 'tidemark'),
        find('rebalance', 'tidemark', 'eager'),
        (it) => it <= 0.1,
      ),
  ],
  serving('The mock serves produce', 'serve-produce'),
  serving('The mock serves fetch', 'serve-fetch'),
  serving('The mock serves produce, 10 KB values', 'serve-produce-10kb'),
  serving('The mock serves fetch, 10 KB values', 'serve-fetch-10kb'),
  newCluster('A test on a new mock cluster'),
  newCluster('The first such test in a process', 'first in a process'),
  growth('Ten times the records', 'scale-records'),
  growth('Ten times the partitions', 'scale-partitions'),
  growth('Ten times the records and the partitions at once', 'scale-both'),
  growth('Ten times the groups', 'scale-groups'),
  budget("A consumer's buffers at ten times the records", 'scale-records'),
  budget("A consumer's buffers at 1,000 partitions", 'scale-partitions'),
]

/** Judges every target for which the results hold both sides. */
export function judgeTargets(results: readonly Result[]): Verdict[] {
  return TARGETS.flatMap(([work, target, judge]) =>
    (['kafka', 'mock'] as const).flatMap((broker) => {
      const find: Find = (scenario, entrant, variant, on = broker) =>
        results.find(
          (it) =>
            it.scenario === scenario && it.entrant === entrant && it.variant === variant && it.broker === on,
        )
      const finding = judge(find, broker)
      return finding === null ? [] : { work, target, broker, ...finding }
    }),
  )
}
