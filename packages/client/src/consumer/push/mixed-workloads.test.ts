import { seededRandom } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../../../../shared/src/testing/fuzzing.ts'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { inWorld } from './testing/world.ts'

const PARTITIONS = 3
const PER_PARTITION = 60

test.for(range(0, 30 * FUZZ_FACTOR))(
  'seed %d: every record ends once, in order, with no commit ahead of it',
  inWorld(
    async ({ client, consume, sleep, until, committed }, seed) => {
      const random = seededRandom(seed)
      const pick = (...choices) => choices[Math.floor(random.next() * choices.length)]
      const ordering = pick('partition', 'key', 'none')
      const concurrency = pick(1, 3, 50)
      const producer = client.producer({ compression: pick('none', 'gzip'), maxBatchBytes: pick(200, 5000) })
      await producer.sendMany(
        range(0, PARTITIONS * PER_PARTITION).map((n) => ({
          topic: 'orders',
          partition: n % PARTITIONS,
          key: pick('a', 'b', 'c', 'd'),
          value: 'x'.repeat(50),
        })),
      )

      const ended = range(0, PARTITIONS).map(() => new Set())
      const highest = new Map()
      const faults = []
      const isPoison = ({ offset }) => offset % 23n === 7n
      function end({ partition, offset, key }) {
        const lane = ordering === 'key' ? `${partition}/${key}` : partition
        if (ordering !== 'none' && highest.get(lane) > offset)
          faults.push(`${partition}:${offset} is out of order`)
        if (ended[partition].has(offset)) faults.push(`${partition}:${offset} ended twice`)
        highest.set(lane, offset)
        ended[partition].add(offset)
      }
      function handle(record, attempt) {
        if (isPoison(record) || (attempt === 1 && random.next() < 0.1)) throw new Error('boom')
        end(record)
      }
      const soonOrNow = (work) => (random.next() < 0.4 ? work() : sleep(pick(1, 5, 40)).then(work))
      const via = ordering === 'none' ? pick('in-place', 'topic') : 'in-place'
      const options = {
        ordering,
        concurrency,
        protocol: pick('classic', 'consumer'),
        maxSpan: pick(2, 10, 1000),
        maxUnfinishedRecords: pick(1, 7, 1000),
        maxBufferedBytes: pick(300, 1e6),
        commitIntervalMs: 50,
        retry: { via, delaysMs: [10, 200], whenExhausted: 'dead-letter', partitions: 1 },
        on: {
          deadLettered: ({ record }) =>
            isPoison(record) ? end(record) : faults.push(`${record.offset} is no poison`),
          committed({ positions }) {
            for (const { topic, partition, nextOffset } of positions) {
              if (topic !== 'orders' || via === 'topic') continue
              if (range(0, Number(nextOffset)).some((n) => !ended[partition].has(BigInt(n))))
                faults.push(`${partition}:${nextOffset} was committed early`)
            }
          },
        },
        ...pick(
          { onRecord: (record, { attempt }) => soonOrNow(() => handle(record, attempt)) },
          {
            maxBatchSize: pick(2, 20),
            onBatch: (records, { attempt, succeeded }) =>
              soonOrNow(() => {
                succeeded(0)
                for (const [index, record] of records.entries()) {
                  handle(record, index === 0 ? attempt : 1)
                  succeeded(index + 1)
                }
              }),
          },
        ),
      }

      const members = [await consume(options)]
      for (let step = 0; step < 6; step++) {
        await sleep(pick(5, 50, 300))
        const move = pick('join', 'leave', 'pause')
        if (move === 'join') members.push(await consume(options))
        else if (move === 'leave' && members.length > 1) await members.shift().close()
        else {
          members[0].pause()
          await sleep(pick(1, 2000))
          members[0].resume()
        }
        for (const member of members)
          expect(member.metrics().handlers.running).toBeLessThanOrEqual(concurrency)
      }
      await until(() =>
        expect(ended.map((set, partition) => [set.size, committed(partition)])).toEqual(
          Array(PARTITIONS).fill([PER_PARTITION, BigInt(PER_PARTITION)]),
        ),
      )
      expect(faults).toEqual([])
    },
    { partitions: PARTITIONS },
  ),
)
