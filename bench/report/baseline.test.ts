import { expect, it } from 'vitest'
import { SCENARIOS } from '../scenarios/index.ts'
import { baselineTable } from './baseline.ts'

const line = (scenario, entrant, samples, more = {}) => ({
  scenario,
  broker: 'mock',
  entrant,
  samples,
  ...more,
})
const rates = (cpuMicros, ...all) => all.map((recordsPerSecond) => ({ recordsPerSecond, cpuMicros }))
const rowsOf = (results) =>
  baselineTable(SCENARIOS, results)
    .split('\n')
    .slice(2)
    .map((row) =>
      row
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )

it('pairs the runs of each round, and gives more than 1 for a higher rate or a shorter time', () => {
  expect(
    rowsOf([
      line('produce', 'tidemark', rates(2, 100, 400, 200, 200, 200)),
      line('produce', 'baseline', rates(1, 50, 200, 100, 100, 400)),
      line('produce', 'kafkajs', rates(9, 1, 1, 1, 1, 1)),
      line('rebalance', 'tidemark', [{ ms: 1 }]),
      line('rebalance', 'tidemark', [{ ms: 10 }], { variant: 'eager' }),
      line('rebalance', 'baseline', [{ ms: 30 }], { variant: 'eager' }),
    ]),
  ).toEqual([
    ['produce', 'mock', 'records/s', '2.00× (2.00 to 2.00)', '0.50× (0.50 to 0.50)'],
    ['rebalance, eager', 'mock', 'ms', '3.00× (3.00 to 3.00)', ''],
  ])
})

it('gives no ratio when either side failed', () => {
  const results = [line('send', 'tidemark', rates(1, 5)), line('send', 'baseline', [], { error: 'no' })]
  expect(rowsOf(results)).toEqual([['send', 'mock', 'records/s', '**failed**', '']])
})
