import { expect, test } from 'vitest'
import { parseExpectedFailures, unexpectedResults } from './expected-failures.ts'
import { formatReport } from './format.ts'
import { parseReport } from './report.ts'

test('reads ids with reasons, comments, either letter case and any line ending', () => {
  const text = '\ufeff# Known\r\ncommit-08\r\n\r\n  F3: resets at once  \rTXN-01\t# see <ticket>\n'
  expect(parseExpectedFailures(text)).toEqual({
    'COMMIT-08': '',
    F3: 'resets at once',
    'TXN-01': 'see <ticket>',
  })
})

test.for([
  ['F1\nCOMMIT', 'Line 2 must start with one case id'],
  ['F1,F2', 'Line 1 must start with one case id'],
  ['F1\nf1 again', 'Line 2 lists f1 again'],
])('refuses %j', ([text, message]) => {
  expect(() => parseExpectedFailures(text)).toThrow(message)
})

test('a listed failure is no surprise, and a listed pass is one, in every format', () => {
  const results = [
    { id: 'F1', status: 'failed', expectedFailure: 'not <yet>' },
    { id: 'F2', status: 'passed', expectedFailure: '' },
    { id: 'F3', status: 'skipped', expectedFailure: '' },
    { id: 'F4', status: 'failed' },
    { id: 'F5', status: 'passed' },
  ]
  const report = parseReport(JSON.stringify({ results }))
  expect(unexpectedResults(report).map(({ id }) => id)).toEqual(['F2', 'F4'])
  expect(formatReport(report)).toMatch(/F1 .*expected: not <yet>.*F2 .*take it off.*2 failed \(1 expected\)/s)
  expect(formatReport(report, 'markdown')).toMatch(/F1 .*expected: not.*\n.*F2 .*take it off/)
  const junit = formatReport(report, 'junit')
  expect(junit).toContain('failures="2" errors="0" skipped="2"')
  expect(junit).toMatch(/F1 [^>]*><skipped message="expected: not &#60;yet&#62;".*\n.*F2 [^>]*><failure/)
})
