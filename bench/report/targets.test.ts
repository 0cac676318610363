import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { SCENARIOS } from '../scenarios/index.ts'
import { replaceSection } from './publish.ts'
import { scenarioTable, targetTable } from './tables.ts'
import { judgeTargets } from './targets.ts'

const produce = SCENARIOS.find(({ id }) => id === 'produce')
const line = (entrant, ...samples) => ({ scenario: 'produce', broker: 'kafka', entrant, samples })
const rate = (recordsPerSecond, cpuMicros = 1, brokerCpuMicros = 0) => ({
  recordsPerSecond,
  cpuMicros,
  brokerCpuMicros,
})
const peers = [line('kafkajs', rate(100, 4)), line('platformatic', rate(200, 5)), line('floor', rate(9000))]

it('compares medians with the best peer, which the floor is not', () => {
  expect(judgeTargets([line('tidemark', rate(1), rate(700), rate(9999)), ...peers])).toMatchObject([
    { work: '`sendMany`', measured: '3.50× Platformatic (CPU 4.00×)', met: true },
  ])
})

it('lets CPU count only while the broker works harder than the client', () => {
  const judge = (sample) => judgeTargets([line('tidemark', sample), ...peers])
  expect(judge(rate(400, 1, 1.5))).toMatchObject([{ met: true, measured: expect.stringContaining('counts') }])
  expect(judge(rate(400, 2, 2.5))).toMatchObject([{ met: false }])
  expect(targetTable(judge(rate(400, 1, 0.5)))).toContain('**missed: 2.00× Platformatic (CPU 4.00×)**')
})

it('claims nothing without a peer, or when one has failed', () => {
  const results = [line('tidemark', rate(700)), ...peers, { ...line('confluent'), error: 'crashed' }]
  expect(judgeTargets(results.slice(0, 1))).toEqual([])
  expect(judgeTargets(results)).toEqual([])
  expect(scenarioTable(produce, results)).toMatch(/Confluent +\| \*\*failed/)
})

it('shows half the range as the spread', () => {
  expect(scenarioTable(produce, [line('tidemark', rate(1.8e6), rate(2e6), rate(2.2e6))])).toContain(
    '2.00M ±10%',
  )
})

it('rewrites the sections of the page and nothing else', () => {
  const page = readFileSync(new URL('../../docs/performance.md', import.meta.url), 'utf8')
  const blank = (text, content) => replaceSection(text, 'targets', content)
  expect(blank(blank(page, 'old'), 'new')).toBe(blank(page, 'new'))
  expect(blank(page, 'new')).toContain('## Method')
  expect(() => replaceSection('text', 'targets', '')).toThrow('no section')
})
