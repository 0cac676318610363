import type { BrokerName, Route } from '../harness/broker.ts'
import type { Series, Stage } from '../harness/contest.ts'
import type { Sample } from '../programs/meter.ts'

export interface Scenario {
  id: string
  title: string
  /** The figures of its table. */
  columns: readonly (keyof Sample)[]
  /** Whether a run without flags includes it. */
  quick?: boolean
  /** The one broker that it runs on, if not both. */
  only?: BrokerName
  /** Default `'direct'`. */
  route?: Route
  run(stage: Stage): Promise<Series[]>
}

export function sized({ size }: Stage, count: number): number {
  return Math.max(100, Math.round(count * size))
}
