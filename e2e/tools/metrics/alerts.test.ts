import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { describeWithPromtool, promtool } from './testing/promtool.ts'

const rules = fileURLToPath(new URL('../../../examples/prometheus/alerts.yml', import.meta.url))
const [FLAT, RISING] = ['0+0x30', '0+60x30']

/** For each alert, the series that fire it and those that must not. There is one value a minute. */
const CASES = {
  TidemarkPartitionStalled: [
    { 'consumer_stalled{cause="handler"}': '1 1 1 stale', 'consumer_stalled{cause="retry"}': '_x3 1+0x27' },
    { 'consumer_stalled{cause="handler"}': '_x27 1 1 1 1' },
  ],
  TidemarkRecordsOld: [
    { 'consumer_record_age_seconds{topic="orders"}': RISING },
    { 'consumer_record_age_seconds{topic="billing.retry.60000"}': RISING },
  ],
  TidemarkConsumerStopped: [
    { consumer_fatal_errors_total: '0+0x25 1+0x4' },
    { consumer_fatal_errors_total: '1+0x30' },
  ],
  TidemarkHandlersFailing: [
    { consumer_handler_failures_total: RISING, 'consumer_handled_records_total{outcome="succeeded"}': FLAT },
    {
      consumer_handler_failures_total: '0+1x30',
      'consumer_handled_records_total{outcome="succeeded"}': RISING,
    },
  ],
  TidemarkCommitsFailing: [
    { consumer_commit_failures_total: RISING, consumer_commits_total: FLAT },
    { consumer_commit_failures_total: '0+1x30', consumer_commits_total: RISING },
  ],
  TidemarkRebalancingOften: [
    { consumer_rebalances_total: '0+1x30' },
    { consumer_rebalances_total: '0+0x25 4+0x4' },
  ],
  TidemarkSendsFailing: [
    { producer_failed_records_total: RISING },
    { producer_failed_records_total: '7+0x30' },
  ],
  TidemarkGroupStuck: [
    { 'group_oldest_unfinished_offset{partition="0"}': '7+0x30', group_active_members: '1+0x30' },
    { 'group_oldest_unfinished_offset{partition="0"}': '0+1x30', group_active_members: '1+0x30' },
  ],
  TidemarkGroupBehind: [
    { 'group_record_age_seconds{partition="0"}': RISING, group_active_members: '1+0x30' },
    { 'group_record_age_seconds{partition="0"}': '20+0x30', group_active_members: '1+0x30' },
  ],
  TidemarkGroupWithoutMembers: [
    {
      'group_remaining_records{partition="0"}': RISING,
      'group_oldest_unfinished_offset{partition="0"}': FLAT,
      group_active_members: FLAT,
    },
    { 'group_remaining_records{partition="0"}': FLAT, group_active_members: FLAT },
  ],
  TidemarkRetriesOverdue: [{ group_retry_overdue_seconds: RISING }, { group_retry_overdue_seconds: FLAT }],
  TidemarkDeadLetters: [{ group_dead_letters: '1+0x30' }, { group_dead_letters: '1+0x20 0+0x9' }],
  TidemarkExporterFailing: [{ exporter_up: FLAT }, { exporter_up: '1+0x28 0 0' }],
}

function scenario(alert, series, fires) {
  return {
    interval: '1m',
    input_series: Object.entries(series).map(([name, values]) => ({ series: `tidemark_${name}`, values })),
    promql_expr_test: [
      {
        expr: `count by (alertname) (ALERTS{alertstate="firing"})`,
        eval_time: '30m',
        exp_samples: fires ? [{ labels: `{alertname="${alert}"}`, value: 1 }] : [],
      },
    ],
  }
}

describeWithPromtool('the alert rules', () => {
  test('are valid, and use only metrics that the manual lists', () => {
    expect(promtool(['check', 'rules', rules])).toEqual({
      status: 0,
      output: expect.stringContaining('SUCCESS'),
    })
    const text = readFileSync(rules, 'utf8')
    const manual = readFileSync(new URL('../../../docs/metrics.md', import.meta.url), 'utf8')
    for (const name of text.match(/\btidemark_\w+|(?<=alert: )\w+/g)) expect(manual).toContain(`\`${name}\``)
    expect(text.match(/(?<=alert: )\w+/g)).toEqual(Object.keys(CASES))
  })

  test('fire on trouble, and only then', () => {
    const folder = mkdtempSync(join(tmpdir(), 'tidemark-alerts-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const tests = Object.entries(CASES).flatMap(([alert, [trouble, calm]]) => [
      scenario(alert, trouble, true),
      scenario(alert, calm, false),
    ])
    const file = join(folder, 'cases.yml')
    writeFileSync(file, JSON.stringify({ rule_files: [rules], tests }))
    expect(promtool(['test', 'rules', file])).toEqual({
      status: 0,
      output: expect.stringContaining('SUCCESS'),
    })
  })
})
