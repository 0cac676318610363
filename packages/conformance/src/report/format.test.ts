import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { compareReports, formatComparison } from './comparison.ts'
import { formatReport } from './format.ts'
import { parseReport } from './report.ts'

const stored = readFileSync(new URL('./fixtures/report-v1.json', import.meta.url), 'utf8')
const report = parseReport(stored)
const withStatuses = (statuses) =>
  parseReport(JSON.stringify({ results: Object.entries(statuses).map(([id, status]) => ({ id, status })) }))

test('a stored version 1 report reads and writes unchanged', () => {
  expect(formatReport(report, 'json')).toBe(stored)
})

test.for([
  ['{', /not JSON/],
  ['null', /no "results"/],
  ['{"formatVersion":2,"results":[]}', /format version 2/],
  ['{"results":[{"id":"A-01","status":"ok"}]}', /Result 1/],
  ['{"results":[{"id":"A-01","status":"passed"},{"id":"A-01","status":"failed"}]}', /A-01 twice/],
])('refuses the report %s', ([json, problem]) => {
  expect(() => parseReport(json)).toThrow(problem)
})

test.for(['text', 'junit', 'markdown'])(
  '%s shows the failure in full, the skip and what was not checked',
  (format) => {
    const text = formatReport(report, format)
    const { rule, expected, actual, exchange } = report.results[1]
    for (const part of [
      rule,
      expected,
      actual,
      exchange[0].response,
      'needs the restartNode control',
      'for lack of OffsetCommit v9',
    ]) {
      expect(text).toContain(part)
    }
  },
)

test('JUnit counts failures and skips', () => {
  expect(formatReport(report, 'junit')).toContain(
    '<testsuites tests="3" failures="1" errors="0" skipped="1">',
  )
})

test('JUnit files each case under its group', () => {
  const xml = formatReport(withStatuses({ 'CLIENT-01': 'passed', F12: 'passed' }), 'junit')
  expect(xml.match(/(?<=classname="\w+\.)[^"]+/g)).toEqual(['CLIENT', 'F'])
})

test("a target's text stays text in every format", () => {
  const hostile = '</failure>|<img src=x>\u001b[2J\n```'
  const quoted = {
    ...report,
    target: hostile,
    results: [{ ...report.results[1], reason: hostile, actual: hostile }],
  }
  for (const format of ['text', 'junit', 'markdown'])
    expect(formatReport(quoted, format)).not.toContain('\u001b')
  expect(formatReport(quoted, 'junit').match(/<\/failure>|<img/g)).toEqual(['</failure>'])
  const [page, block] = formatReport(quoted, 'markdown').split('````text')
  expect(page).not.toMatch(/[^\\]<img/)
  expect(block).toMatch(/\n````\n$/)
})

test('an unknown format is refused', () => {
  expect(() => formatReport(report, 'toString')).toThrow(/Unknown report format/)
})

test('a comparison counts a skipped or absent case as neither same nor different', () => {
  const left = withStatuses({ A: 'passed', B: 'passed', C: 'passed', D: 'skipped', E: 'passed' })
  const comparison = compareReports(
    left,
    withStatuses({ A: 'passed', B: 'failed', C: 'skipped', D: 'skipped', F: 'passed' }),
  )
  expect(comparison.same).toEqual(['A'])
  expect(comparison.different.map(({ id }) => id)).toEqual(['B'])
  expect(comparison.notCompared.map(({ id }) => id)).toEqual(['C', 'D', 'E', 'F'])
  expect(formatComparison(comparison)).toContain('1 same, 1 different, 4 not compared.')
  expect(formatComparison(comparison, 'markdown')).toContain('| B | passed | failed |')
})

test('two failures with different answers differ', () => {
  const other = { ...report, results: [{ ...report.results[1], actual: "'UNKNOWN_MEMBER_ID'" }] }
  expect(compareReports(report, other).different.map(({ id }) => id)).toEqual(['COMMIT-06'])
})
