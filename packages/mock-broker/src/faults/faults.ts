import { checkOptions, ErrorCode, type ErrorCodeName, invalidOption, optionalInteger } from '@tidemark/shared'
import * as v from 'valibot'
import { type ClusterState, closedError } from '../cluster/cluster-state.ts'
import { idRangeOf } from '../cluster/node.ts'
import { type MockRequest, matchEntries, matches, type RequestMatch } from './request-match.ts'

/** Before a request takes effect, or after it has and before its response is sent. */
export type FaultPhase = 'before-apply' | 'after-apply'

/** Which requests a fault or a hold catches, and how many. */
export interface FaultMatch extends RequestMatch {
  /** How many requests to catch. Without it, all of them until the fault is removed or the hold released. */
  times?: number
}

/** What goes wrong. A delay can come before an error or a disconnect. */
export interface FaultAction {
  /** Fails the whole request with one of Kafka's errors. */
  error?: Exclude<ErrorCodeName, 'NONE'>
  /** By the cluster's clock, so `advanceTime` shortens it. */
  delayMs?: number
  /** Closes the connection with no response. */
  disconnect?: FaultPhase
  /** When the error or the delay strikes; `'before-apply'` by default. */
  when?: FaultPhase
}

/** A fault that is set, as `cluster.fault()` returns it. */
export interface Fault {
  /** Resolves when the first request gets to the fault. Rejects with CLOSED if the cluster closes first. */
  readonly reached: Promise<MockRequest>
  /** How many requests it has caught. */
  readonly hits: number
  /** Spares later requests. */
  remove(): void
}

/** A hold that is set, as `cluster.hold()` returns it. */
export interface Hold {
  /** Resolves when the first request is held. Rejects with CLOSED if the cluster closes first. */
  readonly reached: Promise<MockRequest>
  /** How many requests it has caught. */
  readonly hits: number
  /** Lets the held requests go on, and holds no more. */
  release(): void
}

/** One fault or hold, as a connection applies it. */
export interface Interception {
  readonly phase: FaultPhase
  /** An error code, a disconnect, or null to let the request go on. */
  readonly ending: number | 'disconnect' | null
  /** Reports that the request got here, and resolves when it may move on. */
  pass(request: MockRequest): Promise<void>
}

interface Rule extends Interception {
  readonly match: FaultMatch
  hits: number
}

const phase = v.picklist(['before-apply', 'after-apply'])
const matchSchema = v.strictObject({
  ...matchEntries,
  times: optionalInteger(1),
})
const actionSchema = v.strictObject({
  error: v.optional(
    v.custom(
      (name) => typeof name === 'string' && name !== 'NONE' && Object.hasOwn(ErrorCode, name),
      "must be the name of one of Kafka's errors, such as NOT_COORDINATOR",
    ),
  ),
  delayMs: v.optional(v.pipe(v.number(), v.finite(), v.minValue(0))),
  disconnect: v.optional(phase),
  when: v.optional(phase),
})
const holdSchema = v.object({ when: phase })
const NONE: readonly Interception[] = []

/** The faults and holds in force, in the order they were set. */
export class Faults {
  readonly #cluster: ClusterState
  readonly #rules = new Set<Rule>()

  constructor(cluster: ClusterState) {
    this.#cluster = cluster
  }

  add(match: FaultMatch, action: FaultAction): Fault {
    checkOptions('fault', actionSchema, action)
    const { error, delayMs, disconnect, when = disconnect ?? 'before-apply' } = action
    if ((error ?? delayMs ?? disconnect) === undefined) {
      throw invalidOption('fault', 'give one of the options "error", "delayMs" and "disconnect"')
    }
    if (disconnect !== undefined && (error !== undefined || when !== disconnect)) {
      throw invalidOption('fault', `option "disconnect" contradicts option "${error ? 'error' : 'when'}"`)
    }
    const { clock } = this.#cluster
    const ending = disconnect === undefined ? (error && ErrorCode[error]) || null : 'disconnect'
    return this.#add('fault', match, when, ending, async () => {
      if (delayMs !== undefined) await new Promise<void>((resolve) => clock.setTimer(delayMs, resolve))
    })
  }

  hold(match: FaultMatch, when: FaultPhase): Hold {
    checkOptions('hold', holdSchema, { when })
    let open: () => void
    const gate = new Promise<void>((resolve) => {
      open = resolve
    })
    const fault = this.#add('hold', match, when, null, () => gate)
    return {
      reached: fault.reached,
      get hits(): number {
        return fault.hits
      },
      release(): void {
        fault.remove()
        open()
      },
    }
  }

  /** Counts a request against every rule that it meets, up to the first that ends it. */
  intercept(request: MockRequest): readonly Interception[] {
    if (this.#rules.size === 0) return NONE
    const fitting = [...this.#rules].filter((rule) => matches(rule.match, request))
    const met: Rule[] = []
    for (const rule of fitting.sort(
      (a, b) => Number(a.phase === 'after-apply') - Number(b.phase === 'after-apply'),
    )) {
      met.push(rule)
      if (++rule.hits === rule.match.times) this.#rules.delete(rule)
      if (rule.ending !== null) break
    }
    return met
  }

  #add(
    owner: string,
    match: FaultMatch,
    when: FaultPhase,
    ending: Rule['ending'],
    wait: () => Promise<void>,
  ): Fault {
    checkOptions(owner, matchSchema, match)
    const cluster = this.#cluster
    if (match.node !== undefined && cluster.node(match.node) === undefined) {
      throw invalidOption(owner, `option "node" must be from ${idRangeOf(cluster.nodes)}, not ${match.node}`)
    }
    let report: (request: MockRequest) => void
    const reached = new Promise<MockRequest>((resolve, reject) => {
      const stopWatching = cluster.events.closed.on(() => reject(closedError()))
      report = (request): void => {
        stopWatching()
        resolve(request)
      }
    })
    // Most tests never look at `reached`.
    reached.catch(() => undefined)
    const rule: Rule = {
      match: { ...match },
      phase: when,
      ending,
      hits: 0,
      pass(request) {
        report(request)
        return wait()
      },
    }
    this.#rules.add(rule)
    return {
      reached,
      get hits(): number {
        return rule.hits
      },
      remove: () => void this.#rules.delete(rule),
    }
  }
}
