import { once } from 'node:events'
import { expect, test } from 'vitest'
import { runCases } from './run-cases.ts'
import { equal, Unsupported } from './verdict.ts'

function run(bodies, options = {}) {
  const cases = Object.entries(bodies).map(([id, body]) => ({
    id,
    title: id,
    rule: `rule of ${id}`,
    ...(typeof body === 'function' ? { body } : body),
  }))
  return runCases(
    {
      suite: 'broker',
      target: 'test',
      cases,
      concurrency: 4,
      execute: async ({ body }, trace, signal) => body(trace, signal),
    },
    options,
  )
}

test('tells a pass from a mismatch, a crash and a skip', async () => {
  const { results } = await run({
    'A-01': () => {},
    'A-02': (trace) => {
      trace.step('ask', { n: 1n })({ n: 2 })
      equal('the answer', 2, 1)
    },
    'A-03': () => Promise.reject(new Error('broke')),
    'A-04': () => Promise.reject(new Unsupported('needs more')),
  })
  expect(results).toMatchObject([
    { status: 'passed' },
    {
      status: 'failed',
      reason: 'the answer',
      rule: 'rule of A-02',
      expected: '1',
      actual: '2',
      exchange: [{ summary: 'ask', request: '{ n: 1n }', response: '{ n: 2 }' }],
    },
    { status: 'failed', reason: 'broke' },
    { status: 'skipped', reason: 'needs more' },
  ])
})

test('runs lone cases before and after the rest, and reports in catalogue order', async () => {
  const progress = []
  const body = () => {}
  const { results } = await run(
    { 'A-01': { body, alone: 'last' }, 'A-02': body, 'A-03': { body, alone: 'first' } },
    { onProgress: ({ result, finished, total }) => progress.push(`${result.id} ${finished}/${total}`) },
  )
  expect(progress).toEqual(['A-03 1/3', 'A-02 2/3', 'A-01 3/3'])
  expect(results.map(({ id }) => id)).toEqual(['A-01', 'A-02', 'A-03'])
})

test('selects by id or group, and refuses a selection that is misspelt or empty', async () => {
  const bodies = { 'A-01': () => {}, 'A-02': () => {}, 'AB-01': () => {} }
  expect((await run(bodies, { only: ['a'], except: ['A-02'] })).results.map(({ id }) => id)).toEqual(['A-01'])
  await expect(run(bodies, { only: ['A-1'] })).rejects.toThrow('No case is named "A-1"')
  await expect(run(bodies, { only: [] })).rejects.toThrow('no case to run')
})

test('fails a case that outlasts its time', async () => {
  const hang = (_, signal) => once(signal, 'abort').then(() => signal.throwIfAborted())
  expect((await run({ 'A-01': hang }, { caseTimeoutMs: 1 })).results).toMatchObject([
    { status: 'failed', reason: 'The case did not finish within 1 ms' },
  ])
})

test('a progress callback that throws ends the run, after the other cases have stopped', async () => {
  let hasStopped = false
  const waiting = async (_, signal) => {
    await once(signal, 'abort')
    hasStopped = true
  }
  const onProgress = () => {
    throw new Error('broken pipe')
  }
  await expect(run({ 'A-01': waiting, 'A-02': () => {} }, { onProgress })).rejects.toThrow('broken pipe')
  expect(hasStopped).toBe(true)
})
