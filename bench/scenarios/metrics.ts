import { type Contestant, contest } from '../harness/contest.ts'
import type { ConsumeStyle, MetricsSystem } from '../programs/drivers/driver.ts'
import { type Scenario, sized } from './scenario.ts'

export const METRICS_SYSTEMS: readonly MetricsSystem[] = ['Prometheus', 'OpenTelemetry']

function withMetrics(id: string, title: string, style: ConsumeStyle): Scenario {
  const run: Scenario['run'] = async (stage) => {
    const amount = { count: sized(stage, 500_000), valueBytes: 100 }
    const place = await stage.broker.filledTopic(amount)
    const contestant = (variant?: string, metrics?: MetricsSystem): Contestant => ({
      entrant: 'tidemark',
      variant,
      run: (worker) => worker.run({ kind: 'consume', ...place, ...amount, style, metrics }),
    })
    // The second process without metrics shows how far two equal ones differ.
    const measured = METRICS_SYSTEMS.map((system) => contestant(system, system))
    return contest(stage, [contestant(), ...measured, contestant('again without metrics')])
  }
  return { id, title, columns: ['recordsPerSecond', 'cpuMicros', 'peakRssMb'], only: 'kafka', run }
}

export const metricsScenarios: Scenario[] = [
  withMetrics('metrics', 'Consume with a handler call a record, and metrics', 'record'),
  withMetrics('metrics-async', 'Consume with an async handler, and metrics', 'async-record'),
]
