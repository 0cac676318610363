// What a seed decides before anything runs: the programs, their options, and which faults may strike.
import type { Ordering } from '@tidemark/client'
import type { Dice } from './dice.ts'

export const TOPIC = 'in'
export const OUTPUT_TOPIC = 'out'
export const GROUP = 'g'
export const NODES = 3

/** Short, so that a few virtual seconds hold many sessions and rebalances. */
export const TIMES = {
  faultsMs: 6000,
  sessionMs: 1500,
  heartbeatMs: 400,
  rebalanceMs: 3000,
  drainMs: 1200,
  requestMs: 1500,
  transactionMs: 3000,
  /** How long after the last fault the lag may take to reach zero. */
  recoveryMs: 120_000,
}

/** These never cost a member its partitions or a commit, so nothing may repeat under them. */
export const CLEAN_FAULTS = ['join', 'leave', 'pause', 'leader move', 'new partition', 'compaction'] as const

export const FAULTS = [
  ...CLEAN_FAULTS,
  'crash',
  'power loss',
  'stall',
  'network split',
  'seek',
  'lost request',
  'lost reply',
  'late request',
  'late reply',
  'error reply',
  'dropped connections',
  'coordinator move',
  'member expiry',
  'node stop',
  'truncation',
  'retention',
] as const

export type FaultKind = (typeof FAULTS)[number]

export const PULL_COMMITS = ['auto', 'iterator', 'each record', 'each poll', 'async', 'on revoke'] as const
export const ASSIGNORS = ['cooperative-sticky', 'range', 'roundrobin', 'sticky'] as const

export interface PushProgram {
  kind: 'push'
  handler: 'onRecord' | 'onBatch'
  ordering: Ordering
  concurrency: number
  atMostOnce: boolean
  retryVia: 'in-place' | 'topic'
  whenExhausted: 'stop' | 'skip' | 'dead-letter'
  handlerTimeoutMs: number | undefined
  /** Limits so low that flow control is always at work. */
  cramped: boolean
}

export interface PullProgram {
  kind: 'pull'
  commit: (typeof PULL_COMMITS)[number]
}

export interface Scenario {
  program: PushProgram | PullProgram | { kind: 'transactional' }
  protocol: 'classic' | 'consumer' | 'broadcast'
  assignor: (typeof ASSIGNORS)[number]
  staticMembers: boolean
  outsideStore: boolean
  partitions: number
  members: number
  commitIntervalMs: number
  maxBufferedBytes: number
  writer: 'idempotent' | 'transactional'
  compression: 'none' | 'gzip'
  transactionVersion: 1 | 2
  clean: boolean
  faults: FaultKind[]
  meanFaultGapMs: number
  slowHandlers: number
  failingHandlers: number
}

export function chooseScenario(dice: Dice): Scenario {
  const kind = dice.pick(['push', 'push', 'push', 'push', 'pull', 'pull', 'transactional'])
  const clean = dice.chance(0.15)
  const broadcast = kind !== 'transactional' && dice.chance(0.15)
  const writer = dice.chance(0.25) ? 'transactional' : 'idempotent'
  // Cutting off a marker leaves a transaction that never ends, and an output cannot follow its input's loss.
  const truncatable = writer === 'idempotent' && kind !== 'transactional'
  // Each seed leaves out some faults, so that the others strike often and in combination.
  const share = dice.pick([0.25, 0.5, 0.9])
  const chosen = FAULTS.filter((fault) => dice.chance(share) && (truncatable || fault !== 'truncation'))
  return {
    program:
      kind === 'push'
        ? choosePush(dice, clean, broadcast)
        : kind === 'pull'
          ? { kind, commit: dice.pick(PULL_COMMITS) }
          : { kind },
    protocol: broadcast ? 'broadcast' : dice.pick(['classic', 'consumer']),
    assignor: dice.chance(0.4) ? 'cooperative-sticky' : dice.pick(ASSIGNORS),
    staticMembers: !broadcast && dice.chance(0.2),
    outsideStore: broadcast || (kind !== 'transactional' && dice.chance(0.1)),
    partitions: dice.int(1, 4),
    members: dice.int(1, 3),
    commitIntervalMs: dice.pick([100, 300, 1000]),
    maxBufferedBytes: dice.pick([600, 4000, 1 << 20]),
    writer,
    compression: dice.chance(0.1) ? 'gzip' : 'none',
    transactionVersion: dice.pick([1, 2]),
    clean,
    faults: clean ? ['join', 'leave', ...CLEAN_FAULTS] : [...chosen, 'join', dice.pick(['crash', 'stall'])],
    meanFaultGapMs: dice.pick([120, 300, 700]),
    slowHandlers: dice.pick([0, 0.03, 0.1]),
    failingHandlers: dice.pick([0, 0.05, 0.2]),
  }
}

function choosePush(dice: Dice, clean: boolean, broadcast: boolean): PushProgram {
  const atMostOnce = dice.chance(0.15)
  const byTopic = !atMostOnce && !broadcast && dice.chance(0.3)
  return {
    kind: 'push',
    handler: dice.pick(['onRecord', 'onRecord', 'onBatch']),
    ordering: byTopic ? 'none' : dice.pick(['partition', 'key', 'key', 'none']),
    concurrency: dice.pick([1, 4, 20]),
    atMostOnce,
    retryVia: byTopic ? 'topic' : 'in-place',
    whenExhausted: atMostOnce ? 'skip' : dice.pick(['stop', 'skip', 'dead-letter', 'dead-letter']),
    handlerTimeoutMs: !clean && dice.chance(0.25) ? 300 : undefined,
    cramped: dice.chance(0.25),
  }
}

export function isAtMostOnce({ program }: Scenario): boolean {
  return program.kind === 'push' && program.atMostOnce
}

/** The names under which a scenario is counted. */
export function modesOf(scenario: Scenario): string[] {
  const { program, protocol } = scenario
  const modes = [`protocol ${protocol}`, `writer ${scenario.writer}`]
  if (protocol === 'classic') modes.push(`assignor ${scenario.assignor}`)
  if (scenario.staticMembers) modes.push('static members')
  if (scenario.outsideStore) modes.push('outside store')
  if (scenario.clean) modes.push('clean rebalances')
  if (program.kind === 'transactional') return [...modes, `transactions v${scenario.transactionVersion}`]
  if (program.kind === 'pull') return [...modes, `pull ${program.commit}`]
  modes.push(`push ${program.handler}`, `ordering ${program.ordering}`)
  return [...modes, program.atMostOnce ? 'at most once' : `retry ${program.retryVia}`]
}
