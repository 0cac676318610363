import { giveUp } from '@tidemark/client'
import { expect, test } from 'vitest'
import { launch } from '../../../packages/cli/src/testing/commands.ts'
import { clientFor } from '../../support/clients.ts'
import { describeKafka, kafkaBrokers, uniqueName } from '../../support/kafka/index.ts'
import { describeWithPromtool, promtool } from './testing/promtool.ts'

describeWithPromtool('the exporter', () => {
  describeKafka('on Kafka', () => {
    test('shows a blocked group, in a form that promtool accepts', async () => {
      const [topic, groupId] = [uniqueName('orders'), uniqueName('billing')]
      const client = clientFor(kafkaBrokers())
      await client.admin.createTopics([{ topic }])
      const record = { topic, value: 'v', timestampMs: Date.now() - 3_600_000 }
      await client.producer().sendMany(Array(10).fill(record))
      await client.pushConsumer({
        groupId,
        topics: [topic],
        ordering: 'none',
        concurrency: 10,
        commitIntervalMs: 50,
        drainTimeoutMs: 0,
        retry: { via: 'topic', delaysMs: [3_600_000], whenExhausted: 'dead-letter' },
        onRecord({ offset }) {
          if (offset < 3n) throw offset === 0n ? giveUp('bad') : new Error('later')
          return offset === 4n ? new Promise(() => undefined) : undefined
        },
      })
      const exporter = launch(`lag --serve 0 --interval 200ms --group ${groupId} --brokers ${kafkaBrokers()}`)
      const [url] = await exporter.waitFor(/http\S+/)
      let text = ''
      async function scrape() {
        text = await (await fetch(url)).text()
        const series = text.matchAll(/^tidemark_(\w+)\S* (\S+)$/gm)
        return Object.fromEntries(Array.from(series, ([, name, value]) => [name, Number(value)]))
      }
      await expect.poll(scrape, { timeout: 60_000 }).toEqual({
        exporter_up: 1,
        exporter_last_success_timestamp_seconds: expect.closeTo(Date.now() / 1000, -3),
        group_active_members: 1,
        group_unknown_partitions: 0,
        group_waiting_retries: 2,
        group_retry_overdue_seconds: 0,
        group_dead_letters: 1,
        group_lag_records: 6,
        group_remaining_records: 1,
        group_record_age_seconds: expect.closeTo(3600, -3),
        group_oldest_unfinished_offset: 4,
        group_committed_offset: 4,
      })
      expect(promtool(['check', 'metrics'], text)).toEqual({ status: 0, output: '' })
    })
  })
})
