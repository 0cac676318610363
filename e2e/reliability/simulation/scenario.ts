// What a seed decides before anything runs: the programs, their options, and which faults may strike.
import type { Ordering } from '@tidemark/client'
import type { Dice } from './dice.ts'

export const TOPIC = 'in'
/** Appears while the consumers run, if they subscribe by pattern. */
export const LATE_TOPIC = 'in2'
export const SOURCES = [TOPIC, LATE_TOPIC]
export const SOURCE_CONFIG = { 'cleanup.policy': 'compact,delete' }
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
  fetchWaitMs: 1000,
  stallMs: 1000,
  lockMs: 1500,
  /** How long a hang or a frozen broker lasts at least: enough for a stall that has to be reported. */
  hangMs: 4200,
  /** How long after the last fault the lag may take to reach zero. */
  recoveryMs: 120_000,
}

/** These never cost a member its partitions or a commit, so nothing may repeat under them. */
export const CLEAN_FAULTS = [
  'join',
  'leave',
  'pause',
  'leader move',
  'new partition',
  'new topic',
  'compaction',
] as const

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
  'topic deletion',
  'frozen fetches',
] as const

/** A share group cannot seek, and Kafka leaves its state as it is when a log is cut. */
export const SHARE_FAULTS = [
  ...FAULTS.filter((fault) => fault !== 'seek' && fault !== 'truncation'),
  'lock expiry',
] as const

export type FaultKind = (typeof FAULTS | typeof SHARE_FAULTS)[number]

export const GROUP_KINDS = ['consumer', 'share'] as const
export type GroupKind = (typeof GROUP_KINDS)[number]

/** The kind of group that a seed plays, unless it is told which. */
export function kindOf(seed: number): GroupKind {
  return seed % 4 === 0 ? 'share' : 'consumer'
}

export const SHARE_RETRIES_MS = [0, 20, 300]

export const PULL_COMMITS = ['auto', 'iterator', 'each record', 'each poll', 'async', 'on revoke'] as const
export const CARELESS_LOOPS = ['for of', 'forEach', 'for await', 'handleBatch'] as const
export const FILTERS = ['tags', 'predicate', 'async predicate'] as const
export const SERDES = ['sync', 'async'] as const
/** A bare store keeps only an offset and its metadata. */
export const STORES = ['whole', 'bare'] as const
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
  filter: (typeof FILTERS)[number] | null
  /** How many transactional producers the handlers share. With none, the consumer commits. */
  producers: number
  /** Whether the consumer runs the transactions, with delivery 'exactly-once'. */
  exactlyOnce: boolean
}

export interface PullProgram {
  kind: 'pull'
  commit: (typeof PULL_COMMITS)[number]
}

/** A pull loop that ends early in every way, and starts again. */
export interface CarelessProgram {
  kind: 'careless'
  loop: (typeof CARELESS_LOOPS)[number]
  autoCommit: boolean
}

/** A pull loop that copies its records in transactions. */
export interface PipelineProgram {
  kind: 'pipeline'
  afterAbort: 'seeks back' | 'goes on'
  transactionFor: 'poll' | 'record'
}

export interface ShareProgram {
  kind: 'share'
  form: 'handler' | 'pull'
  /** For the pull form, the size of a poll. */
  concurrency: number
  whenExhausted: 'skip' | 'dead-letter'
  handlerTimeoutMs: number | undefined
  /** Whether some records kill every process that starts on them. */
  lethalRecords: boolean
  /** How far a partition may run ahead of its oldest unfinished record. */
  maxLocks: number
}

export interface Scenario {
  program: PushProgram | PullProgram | CarelessProgram | PipelineProgram | ShareProgram
  protocol: 'classic' | 'consumer' | 'broadcast' | 'share'
  assignor: (typeof ASSIGNORS)[number]
  staticMembers: boolean
  outsideStore: (typeof STORES)[number] | null
  /** Whether broadcast instances keep their positions in one store, under their names. */
  sharedStore: boolean
  pattern: boolean
  serde: (typeof SERDES)[number] | null
  /** Whether the program overwrites the bytes of each record that it is given. */
  scribbles: boolean
  /** Whether the program's handlers, serdes and stores sometimes hang. */
  hangs: boolean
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
  const clean = dice.chance(0.15)
  const inTransactions = dice.chance(0.25)
  const broadcast = !inTransactions && dice.chance(0.15)
  const outsideStore = broadcast || (!inTransactions && dice.chance(0.2)) ? dice.pick(STORES) : null
  const writer = dice.chance(0.25) ? 'transactional' : 'idempotent'
  // Cutting off a marker leaves a transaction that never ends, an output cannot follow its input's loss,
  // and a position with no leader epoch cannot show a truncation.
  const truncatable = writer === 'idempotent' && !inTransactions && outsideStore !== 'bare'
  // Each seed leaves out some faults, so that the others strike often and in combination.
  const share = dice.pick([0.25, 0.5, 0.9])
  const chosen = FAULTS.filter((fault) => dice.chance(share) && (truncatable || fault !== 'truncation'))
  return {
    program: dice.chance(0.55)
      ? choosePush(dice, clean, broadcast, inTransactions)
      : choosePull(dice, inTransactions),
    protocol: broadcast ? 'broadcast' : dice.pick(['classic', 'consumer']),
    assignor: dice.chance(0.4) ? 'cooperative-sticky' : dice.pick(ASSIGNORS),
    staticMembers: !broadcast && dice.chance(0.2),
    outsideStore,
    sharedStore: !broadcast || dice.chance(0.5),
    pattern: dice.chance(0.25),
    serde: dice.chance(0.3) ? dice.pick(SERDES) : null,
    scribbles: dice.chance(0.3),
    hangs: !clean && dice.chance(0.3),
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

export function chooseShareScenario(dice: Dice): Scenario {
  const common = chooseScenario(dice)
  const { clean } = common
  const share = dice.pick([0.25, 0.5, 0.9])
  return {
    ...common,
    program: {
      kind: 'share',
      form: dice.pick(['handler', 'handler', 'pull']),
      concurrency: dice.pick([1, 4, 20]),
      whenExhausted: dice.pick(['skip', 'dead-letter', 'dead-letter', 'dead-letter']),
      handlerTimeoutMs: !clean && dice.chance(0.25) ? 300 : undefined,
      lethalRecords: !clean && dice.chance(0.15),
      maxLocks: dice.pick([100, 2000]),
    },
    protocol: 'share',
    staticMembers: false,
    outsideStore: null,
    faults: clean
      ? ['join', 'leave', ...CLEAN_FAULTS.filter((fault) => fault !== 'leader move')]
      : [...SHARE_FAULTS.filter(() => dice.chance(share)), 'join', dice.pick(['crash', 'stall'])],
  }
}

function choosePull(dice: Dice, inTransactions: boolean): Scenario['program'] {
  if (inTransactions) {
    const afterAbort = dice.pick(['seeks back', 'goes on', 'goes on'])
    return {
      kind: 'pipeline',
      afterAbort,
      transactionFor: afterAbort === 'goes on' ? dice.pick(['poll', 'record']) : 'poll',
    }
  }
  if (dice.chance(0.5)) return { kind: 'pull', commit: dice.pick(PULL_COMMITS) }
  const loop = dice.pick(CARELESS_LOOPS)
  return { kind: 'careless', loop, autoCommit: loop === 'for await' || dice.chance(0.5) }
}

function choosePush(dice: Dice, clean: boolean, broadcast: boolean, inTransactions: boolean): PushProgram {
  const atMostOnce = !inTransactions && dice.chance(0.15)
  const byTopic = !inTransactions && !atMostOnce && !broadcast && dice.chance(0.3)
  const program: PushProgram = {
    kind: 'push',
    handler: dice.pick(['onRecord', 'onRecord', 'onBatch']),
    ordering: byTopic ? 'none' : dice.pick(['partition', 'key', 'key', 'none']),
    concurrency: dice.pick([1, 4, 20]),
    atMostOnce,
    retryVia: byTopic ? 'topic' : 'in-place',
    whenExhausted: atMostOnce ? 'skip' : dice.pick(['stop', 'skip', 'dead-letter', 'dead-letter']),
    handlerTimeoutMs: !clean && dice.chance(0.25) ? 300 : undefined,
    cramped: dice.chance(0.25),
    filter: dice.chance(0.3) ? dice.pick(FILTERS) : null,
    producers: inTransactions ? dice.pick([1, 0, 3]) : 0,
    exactlyOnce: false,
  }
  if (!inTransactions || program.producers > 0) return program
  return {
    ...program,
    exactlyOnce: true,
    retryVia: program.ordering === 'none' ? dice.pick(['in-place', 'topic']) : 'in-place',
  }
}

export function isAtMostOnce({ program }: Scenario): boolean {
  return program.kind === 'push' && program.atMostOnce
}

/** Whether the consumers' offsets travel in transactions. */
export function isTransactional({ program }: Scenario): boolean {
  return (
    program.kind === 'pipeline' || (program.kind === 'push' && (program.producers > 0 || program.exactlyOnce))
  )
}

export function isExactlyOnce({ program }: Scenario): boolean {
  return program.kind === 'push' && program.exactlyOnce
}

/** The names under which a scenario is counted. */
export function modesOf(scenario: Scenario): string[] {
  const { program, protocol, outsideStore, serde } = scenario
  if (program.kind === 'share') return [`share ${program.form}`, `share ${program.whenExhausted}`]
  const modes = [`protocol ${protocol}`, `writer ${scenario.writer}`]
  if (protocol === 'classic') modes.push(`assignor ${scenario.assignor}`)
  if (scenario.staticMembers) modes.push('static members')
  if (outsideStore !== null) modes.push(`${outsideStore} store`)
  if (protocol === 'broadcast' && scenario.sharedStore) modes.push('broadcast on a shared store')
  if (scenario.pattern) modes.push('pattern')
  if (serde !== null) modes.push(`serde ${serde}`)
  if (scenario.scribbles) modes.push('changed bytes')
  if (scenario.clean) modes.push('clean rebalances')
  if (isTransactional(scenario)) modes.push(`transactions v${scenario.transactionVersion}`)
  if (program.kind === 'pipeline') return [...modes, `pipeline ${program.afterAbort}`]
  if (program.kind === 'careless') return [...modes, `careless ${program.loop}`]
  if (program.kind === 'pull') return [...modes, `pull ${program.commit}`]
  modes.push(`push ${program.handler}`, `ordering ${program.ordering}`)
  if (program.filter !== null) modes.push(`filter ${program.filter}`)
  if (program.producers > 0) modes.push(`transactions with ordering ${program.ordering}`)
  if (program.exactlyOnce) modes.push('exactly once')
  return [...modes, program.atMostOnce ? 'at most once' : `retry ${program.retryVia}`]
}
