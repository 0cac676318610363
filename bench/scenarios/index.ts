import { concurrencyScenarios } from './concurrency.ts'
import { metricsScenarios } from './metrics.ts'
import { newClusterScenario } from './new-cluster.ts'
import { responseTimeScenarios } from './response-time.ts'
import { scaleScenarios } from './scale.ts'
import type { Scenario } from './scenario.ts'
import { serviceScenarios } from './services.ts'
import { servingScenarios } from './serving.ts'
import { throughputScenarios } from './throughput.ts'

/** In the order they run. Those that leave a broker busy afterwards come last. */
export const SCENARIOS: readonly Scenario[] = [
  ...serviceScenarios,
  ...throughputScenarios,
  ...metricsScenarios,
  ...servingScenarios,
  ...responseTimeScenarios,
  ...concurrencyScenarios,
  newClusterScenario,
  ...scaleScenarios,
]
