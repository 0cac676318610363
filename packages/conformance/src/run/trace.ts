import type { ExchangeEntry } from '../report/report.ts'
import { show } from './verdict.ts'

const KEPT_STEPS = 12

interface Step {
  atMs: number
  summary: string
  request?: unknown
  response?: unknown
}

/** What a running case leaves for its result: its last steps, what it could not check and what it could not remove. */
export class Trace {
  readonly unchecked: string[] = []
  readonly notRemoved: string[] = []
  readonly #startedAt = performance.now()
  #steps: Step[] = []
  #isFrozen = false

  /** Records a step, and returns the function that records its answer. Values are rendered only on a failure. */
  step(summary: string, request?: unknown): (response: unknown) => void {
    const step: Step = { atMs: Math.round(performance.now() - this.#startedAt), summary, request }
    if (!this.#isFrozen && this.#steps.push(step) > KEPT_STEPS) this.#steps.shift()
    return (response) => {
      if (!this.#isFrozen) step.response = response
    }
  }

  /** Stops recording, so that cleaning up does not push the failure out of the exchange. */
  freeze(): void {
    this.#isFrozen = true
  }

  exchange(): ExchangeEntry[] {
    return this.#steps.map(({ atMs, summary, request, response }) => ({
      atMs,
      summary,
      ...(request !== undefined && { request: show(request) }),
      ...(response !== undefined && { response: show(response) }),
    }))
  }
}
