// Seeded requests of three members of a share group. Each step depends only on the seed and the answers so far.
// It deletes no records, since after that the mock and Kafka differ in ways that the manual lists.
import { parseBrokers, seededRandom } from '@tidemark/shared'
import { CaseContext } from '../../../packages/conformance/src/cases/broker/case-context.ts'
import { queue, values } from '../../../packages/conformance/src/cases/broker/share-setup.ts'
import type { BrokerControls } from '../../../packages/conformance/src/probe/controls.ts'
import { Probe } from '../../../packages/conformance/src/probe/probe.ts'
import { sharePosition } from '../../../packages/conformance/src/probe/share-group.ts'
import { type Ack, ShareMember } from '../../../packages/conformance/src/probe/share-member.ts'
import { discoverTarget } from '../../../packages/conformance/src/probe/target.ts'
import { TargetClock } from '../../../packages/conformance/src/probe/timeline.ts'
import { Trace } from '../../../packages/conformance/src/run/trace.ts'

export interface Walk {
  brokers: readonly string[]
  prefix: string
  seed: number
  steps: number
  /** With `moveLeader`, the walk also moves its partition. */
  controls?: BrokerControls
}

const VERDICTS = ['accept', 'accept', 'release', 'release', 'release', 'reject', 'gap', 'renew'] as const

/** Each request and its answer, as a line. */
export async function shareWalk({ brokers, prefix, seed, steps, controls = {} }: Walk): Promise<string[]> {
  const target = await discoverTarget(parseBrokers(brokers), { tls: undefined, sasl: undefined })
  const trace = new Trace()
  const probe = new Probe(target, new TargetClock({}), trace, new AbortController().signal)
  const t = new CaseContext(probe, controls, trace, prefix)
  try {
    return await walk(t, seed, steps)
  } finally {
    await t.cleanUp()
  }
}

async function walk(t: CaseContext, seed: number, steps: number): Promise<string[]> {
  const random = seededRandom(seed)
  const below = (limit: number): number => Math.floor(random.next() * limit)
  const pick = <T>(items: readonly T[]): T => items[below(items.length)] as T
  const config = {
    'share.record.lock.duration.ms': 60_000,
    'share.delivery.count.limit': pick([2, 3, 5, 7]),
    'share.partition.max.record.locks': 100,
    'share.isolation.level': pick(['read_committed', 'read_uncommitted']),
  }
  const { group, log, a, b } = await queue(t, [1], config, { replicas: t.controls.moveLeader ? 2 : 1 })
  const producer = await t.producer()
  const members = [a, b, new ShareMember(group, log)].map((member) => ({ member, held: new Set<number>() }))
  await a.takes('the first fetch', ['0#1'])
  await a.settle(['accept', 0])
  for (const { member } of members) await member.fetch()
  let endOffset = 1

  async function fetch(maxWaitMs = 0): Promise<unknown> {
    const { member, held } = pick(members)
    const fields = {
      maxRecords: pick([1, 3, 10, 500]),
      batchSize: pick([1, 5, 500]),
      shareAcquireMode: below(2),
    }
    const { error, acquired, sent } = await member.fetch({ ...fields, maxWaitMs })
    for (const run of acquired) {
      const [first = 0, last = first] = run.replace(/#.*/, '').split('-').map(Number)
      for (let offset = first; offset <= last; offset++) held.add(offset)
    }
    return ['fetch', fields, error, acquired, sent[0], sent.at(-1)]
  }

  async function acknowledge(): Promise<unknown> {
    const { member, held } = pick(members)
    const [share, only] = [pick([0.3, 1, 1]), pick([undefined, pick(VERDICTS)])]
    const offsets = [...held].sort((x, y) => x - y).filter(() => random.next() < share)
    const acks: Ack[] = []
    for (const offset of offsets) {
      const [verdict, last] = [only ?? pick(VERDICTS), acks.at(-1)]
      if (last?.[0] === verdict && last[2] === offset - 1) last[2] = offset
      else acks.push([verdict, offset, offset])
      if (verdict !== 'renew') held.delete(offset)
    }
    return ['acknowledge', acks.join(' '), await member.acknowledge(acks)]
  }

  async function guess(): Promise<unknown> {
    const first = Math.max(0, endOffset + 2 - below(40))
    const ack: Ack = [pick(['accept', 'release']), first]
    return ['guess', ack, await pick(members).member.acknowledge([ack])]
  }

  async function append(transactional: boolean): Promise<unknown> {
    const [count, outcome] = [pick([1, 2, 4, 9, 30]), pick(['commit', 'abort'] as const)]
    await (transactional ? producer.write(log, values(count)) : log.append(values(count)))
    if (transactional) await producer.end(outcome)
    endOffset += count + Number(transactional)
    await t.time.eventually('the end of the log', () => log.end({ committedOnly: true }), endOffset)
    return ['append', count, transactional && outcome]
  }

  async function moveLeader(): Promise<unknown> {
    const former = log.leader
    await t.moveLeader(log)
    await t.time.eventually('the former leader', () => log.locate(former), log.leader)
    for (const { held } of members) held.clear()
    // The first fetch waits for the new leader to load the group's state.
    const answer = [await append(false), await fetch(3000)]
    for (const { member } of members) await member.fetch({ maxRecords: 0 })
    return ['move', answer]
  }

  const weighted: [number, () => Promise<unknown>][] = [
    [14, fetch],
    [12, acknowledge],
    [2, guess],
    [4, () => append(false)],
    [2, () => append(true)],
    [3, async () => ['position', await sharePosition(group, log)]],
    [t.controls.moveLeader ? 1 : 0, moveLeader],
  ]
  const operations = weighted.flatMap(([weight, operation]) =>
    Array<typeof operation>(weight).fill(operation),
  )
  const lines = [JSON.stringify(config)]
  while (lines.length <= steps) lines.push(JSON.stringify(await pick(operations)()))
  return lines
}
