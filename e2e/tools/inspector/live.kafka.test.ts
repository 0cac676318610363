// The read-only page over a real workload, on the mock and on Kafka.
import { once } from 'node:events'
import { expect, test } from 'vitest'
import { clientFor } from '../../support/clients.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'
import { cells, describeInBrowser, expectSoon, groupUrl, panel, row } from './testing/scene.ts'

const age = expect.stringMatching(/^(< 1|\d+) s$/)

describeInBrowser('the read-only inspector', ({ inspect, open }) => {
  describeEachBroker('a group', (target) => {
    test.each(['classic', 'consumer'])(
      'is followed through work, a stop and a rewind (%s)',
      async (protocol) => {
        const [topic, groupId] = [uniqueName('orders'), uniqueName('billing')]
        const place = { topic, partition: 0 }
        const client = clientFor(target.brokers, { clientId: 'worker' })
        const { admin } = client
        await admin.createTopics([{ topic, partitions: 2 }])
        await client
          .producer()
          .sendMany(Array.from({ length: 110 }, (_, n) => ({ ...place, key: `k${n}`, value: 'v' })))
        await admin.deleteRecords([{ ...place, before: 10n }])
        const page = await open(groupUrl(await inspect({ connection: { brokers: target.brokers } }), groupId))
        await page.getByText('This group does not exist').waitFor()

        const consumer = await client.pushConsumer({
          groupId,
          protocol,
          topics: [topic],
          ordering: 'key',
          concurrency: 100,
          commitIntervalMs: 50,
          drainTimeoutMs: 0,
          onRecord: async ({ offset }, { signal }) => {
            if (offset < 30n || offset >= 60n) return
            await once(signal, 'abort')
            throw signal.reason
          },
        })
        await expectSoon(() => cells(page, `${topic}-0`)).toEqual([
          '10',
          '110',
          '30',
          '80',
          '30',
          age,
          '30',
          'worker',
        ])
        const drawn = await row(page, `${topic}-0`)
          .locator('svg')
          .evaluate((svg) => {
            const whole = svg.getBoundingClientRect()
            const percent = (x) => Math.round(((x - whole.left) / whole.width) * 100) + 0
            const span = (name) => svg.querySelector(name).getBoundingClientRect()
            return ['.committed', '.finished']
              .map(span)
              .map(({ left, right }) => [percent(left), percent(right)])
          })
        expect(drawn).toEqual([
          [0, 20],
          [50, 100],
        ])
        await expectSoon(() => panel(page, 'Totals').locator('dd').allTextContents()).toEqual([
          '80',
          '30',
          age,
          '1 partition',
          '0',
          '0',
        ])
        await panel(page, 'Members').getByText(`${topic} 0-1`).waitFor()
        await panel(page, 'Lag over time').getByText('80 now').waitFor()
        await panel(page, 'Timeline').locator('li.rebalance').first().waitFor()
        await panel(page, '__consumer_offsets').getByText('offset 30, 50 finished above it').first().click()
        await page.getByText('"finished": "60-109"').waitFor()
        expect(await page.getByRole('button').allTextContents()).toEqual(['Pause', 'Read again'])

        await consumer.close()
        await admin.resetOffsets(groupId, [place], 15n)
        await expectSoon(() => cells(page, `${topic}-0`)).toEqual([
          '10',
          '110',
          '15',
          '95',
          '95',
          age,
          '–',
          '–',
        ])
        await panel(page, 'Timeline')
          .locator('li.backwards', { hasText: `${topic}-0: 30 → 15` })
          .waitFor()
        await panel(page, 'Timeline')
          .getByText(/worker left \(…\S{6} on 127.0.0.1\)/)
          .waitFor()
        await panel(page, 'Lag over time')
          .getByRole('img', { name: /to 95, and peaked at (95|100)/ })
          .waitFor()
        expect(await panel(page, 'Timeline').locator('li.backwards').count()).toBe(1)
        expect(await page.getByRole('alert').allTextContents()).toEqual([])
        expect((await admin.listGroups()).map((group) => group.groupId)).not.toContain('tidemark-inspector')
      },
    )
  })
})
