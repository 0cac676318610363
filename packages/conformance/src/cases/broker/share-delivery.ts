import { decodeRecords } from '@tidemark/shared'
import { configureGroup } from '../../probe/share-group.ts'
import { type Ack, ShareMember } from '../../probe/share-member.ts'
import { inBackground } from '../../probe/timeline.ts'
import { equal, has, within } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { EARLIEST, held, LOCK, queue, SHORT_LOCKS, shareCases, shortLockMs, values } from './share-setup.ts'

const LIMIT = 'share.delivery.count.limit'
const RENEWAL = { ShareFetch: 2, ShareAcknowledge: 2 }

export const shareDeliveryCases: BrokerCase[] = shareCases([
  {
    id: 'SHARE-10',
    title: 'A record is locked by one member at a time',
    rule: 'A fetch acquires records with delivery count 1. While they are locked, no member gets them again, and another member gets the records after them. Another share group gets them all.',
    async run(t) {
      const { log, a, b } = await held(t, 3)
      await b.getsNothing("another member's fetch")
      await a.getsNothing("the holder's next fetch")
      await log.append(values(2))
      has('the records that came with it', await b.takes('a fetch of later records', ['3-4#1']), {
        sent: [3, 4],
      })
      const other = await t.group()
      await configureGroup(other, EARLIEST)
      await (await new ShareMember(other, log).join()).takes("another group's fetch", ['0-4#1'])
    },
  },
  {
    id: 'SHARE-11',
    title: 'Only a released record comes again',
    rule: 'Accepting, rejecting and calling an offset a gap all finish it. A released record is delivered again at once, with its count raised. One range can give each offset its own verdict.',
    async run(t) {
      const { a, b } = await held(t, 5)
      await a.settle([['release', 'accept', 'reject', 'gap', 'release'], 0, 4])
      const again = await b.takes('a fetch after the verdicts', ['0#2', '4#2'])
      equal('the records that came with it, which are the whole batch', again.sent, [0, 1, 2, 3, 4])
      await b.settle(['accept', 0], ['accept', 4])
      await a.getsNothing('a fetch after all are finished')
    },
  },
  {
    id: 'SHARE-12',
    title: 'A lock runs out',
    rule: "A fetch response gives the group's share.record.lock.duration.ms. After that time the records go to another member with their count raised, and the first member's acknowledgement gets INVALID_RECORD_STATE.",
    needs: SHORT_LOCKS,
    slow: true,
    async run(t) {
      const lockMs = shortLockMs(t)
      const { a, b } = await queue(t, [2], { [LOCK]: lockMs })
      const before = t.time.now()
      has('the lock that is announced', await a.takes('the first fetch', ['0-1#1']), { lockMs })
      await t.time.sleep(lockMs / 2)
      await b.takes('a fetch after the lock', ['0-1#2'])
      within('the time for which the lock held', t.time.now() - before, { min: lockMs - 100 })
      equal('a late acknowledgement', await a.acknowledge([['accept', 0, 1]]), 'INVALID_RECORD_STATE')
    },
  },
  {
    id: 'SHARE-13',
    title: 'A renewal starts a lock again',
    rule: 'A renewed record stays locked for a whole lock from then on, and its delivery count stays. The other records of its batch are not renewed with it.',
    needs: { ...SHORT_LOCKS, apis: RENEWAL },
    slow: true,
    async run(t) {
      const lockMs = shortLockMs(t) * 2
      const { a, b } = await held(t, 2, { [LOCK]: lockMs })
      await t.time.sleep(lockMs / 2)
      const renewedAt = t.time.now()
      await a.settle(['renew', 1])
      await t.time.sleep(lockMs / 3)
      await b.takes('a fetch when the first lock ends', ['0#2'])
      await b.settle(['accept', 0])
      await t.time.sleep(renewedAt + lockMs * 0.8 - t.time.now())
      await b.takes('a fetch when the renewed lock ends', ['1#2'])
      within('the time for which the renewed lock held', t.time.now() - renewedAt, { min: lockMs - 100 })
    },
  },
  {
    id: 'SHARE-14',
    title: 'A renewal must be declared and allowed',
    rule: 'A request that renews must set IsRenewAck, and such a fetch must ask for no records; otherwise it gets INVALID_REQUEST. With share.renew.acknowledge.enable=false a renewal gets INVALID_RECORD_STATE.',
    needs: { apis: RENEWAL },
    async run(t) {
      const { group, a } = await held(t, 1)
      const acks: Ack[] = [['renew', 0]]
      equal('a renewal without the flag', await a.acknowledge(acks, { isRenewAck: false }), 'INVALID_REQUEST')
      const renewing = { acks, isRenewAck: true, minBytes: 0, maxBytes: 0, maxRecords: 0 }
      has('a renewing fetch', await a.fetch(renewing), { error: 'NONE', ackError: 'NONE' })
      has(
        'one that asks for records',
        await a.fetch({ ...renewing, maxRecords: 1, shareSessionEpoch: 999 }),
        { error: 'INVALID_REQUEST' },
      )
      await configureGroup(group, { 'share.renew.acknowledge.enable': 'false' })
      await t.time.eventually(
        'a renewal that the group forbids',
        () => a.acknowledge(acks),
        'INVALID_RECORD_STATE',
        5000,
      )
    },
  },
  {
    id: 'SHARE-15',
    title: 'Deliveries are limited',
    rule: 'A record that is released after share.delivery.count.limit deliveries is archived without an error, and later records go on.',
    async run(t) {
      const { log, a, b } = await held(t, 1, { [LIMIT]: 3 })
      for (const count of [2, 3]) {
        await a.settle(['release', 0])
        await a.takes(`delivery ${count}`, [`0#${count}`])
      }
      await a.settle(['release', 0])
      await log.append(values(1))
      await b.takes('a fetch after the last delivery', ['1#1'])
    },
  },
  {
    id: 'SHARE-16',
    title: 'Records that keep coming back are split up',
    rule: 'Once a batch has had half of its deliveries, each further delivery takes half as many of its records. For its last delivery a record goes alone, so that it cannot take others with it.',
    async run(t) {
      const { a } = await held(t, 8, { [LIMIT]: 6 })
      let last = 7
      for (const [index, next] of [7, 7, 3, 1, 0].entries()) {
        await a.settle(['release', 0, last])
        await a.takes(`delivery ${index + 2}`, [`${next === 0 ? '' : '0-'}${next}#${index + 2}`])
        last = next
      }
    },
  },
  {
    id: 'SHARE-17',
    title: "A partition's acknowledgements succeed or fail together",
    rule: 'Acknowledging a record that another member holds, or one that is finished, gets INVALID_RECORD_STATE. The other acknowledgements for that partition in the request are then not applied.',
    async run(t) {
      const { log, a, b } = await held(t, 3)
      await log.append(values(1))
      await b.takes("another member's fetch", ['3#1'])
      await a.settle(['accept', 2])
      equal(
        "acknowledging another's record",
        await a.acknowledge([
          ['release', 0],
          ['accept', 3],
        ]),
        'INVALID_RECORD_STATE',
      )
      equal('acknowledging a record twice', await a.acknowledge([['release', 1, 2]]), 'INVALID_RECORD_STATE')
      await b.getsNothing('a fetch after the refused releases')
      await a.settle(['accept', 0, 1])
      await b.settle(['accept', 3])
    },
  },
  {
    id: 'SHARE-18',
    title: 'Malformed acknowledgements are refused',
    rule: 'Ranges must ascend, have one type or one for each offset, use known types, and end at an offset that was handed out. Otherwise the partition gets INVALID_REQUEST.',
    async run(t) {
      const { a } = await held(t, 4)
      const flawed: Record<string, Ack[]> = {
        'a backward range': [['accept', 2, 1]],
        'ranges out of order': [
          ['accept', 2, 3],
          ['accept', 0, 1],
        ],
        'no type': [[[], 0, 1]],
        'too few types': [[['accept', 'accept'], 0, 2]],
        'an unknown type': [[9, 0]],
        'an offset that was not handed out': [['accept', 0, 4]],
      }
      for (const [what, acks] of Object.entries(flawed))
        equal(what, await a.acknowledge(acks), 'INVALID_REQUEST')
      await a.settle(['accept', 0, 3])
    },
  },
  {
    id: 'SHARE-19',
    title: 'Acknowledgements below the start offset are ignored',
    rule: 'Once every record up to an offset is finished, any member may acknowledge it in any way. The answer is NONE, and nothing changes. So NONE does not prove that the member held the lock.',
    async run(t) {
      const { a, b } = await held(t, 2)
      await b.getsNothing("another member's fetch")
      await a.settle(['accept', 0, 1])
      equal('releasing finished records', await b.acknowledge([['release', 0, 1]]), 'NONE')
      await a.getsNothing('a fetch after that')
    },
  },
  {
    id: 'SHARE-20',
    title: 'A fetch can carry acknowledgements',
    rule: 'They have an error code of their own. The fetch acquires records whether they succeed or fail.',
    async run(t) {
      const { log, a, b } = await held(t, 2)
      await log.append(values(1))
      has('a fetch that accepts', await a.fetch({ acks: [['accept', 1]] }), {
        error: 'NONE',
        ackError: 'NONE',
        acquired: ['2#1'],
      })
      await log.append(values(1))
      has('a fetch that accepts it again', await a.fetch({ acks: [['accept', 1]] }), {
        error: 'NONE',
        ackError: 'INVALID_RECORD_STATE',
        acquired: ['3#1'],
      })
      await b.getsNothing("another member's fetch")
    },
  },
  {
    id: 'SHARE-21',
    title: 'MaxRecords is exact only on request',
    rule: 'By default a fetch acquires whole batches until it has MaxRecords. In record-limit mode it acquires just that many, though the whole batch is sent, and the rest of the batch is left for others.',
    needs: { apis: { ShareFetch: 2 } },
    async run(t) {
      const { a, b } = await queue(t, [3, 3, 5, 2])
      await a.takes('a fetch of 4 records', ['0-5#1'], { maxRecords: 4 })
      const exact = await a.takes('an exact fetch of 2', ['6-7#1'], { maxRecords: 2, shareAcquireMode: 1 })
      equal('the records that came with it', exact.sent, [6, 7, 8, 9, 10])
      await b.takes("another member's fetch", ['8-12#1'])
    },
  },
  {
    id: 'SHARE-22',
    title: 'An unfinished record holds back a window',
    rule: 'No new batch is handed out while share.partition.max.record.locks offsets lie between the start offset and the last one acquired, even if all but one are finished. Released records in that window are still delivered.',
    needs: { settings: { 'group.share.min.partition.max.record.locks': { max: 100 } } },
    async run(t) {
      const { a, b } = await queue(t, [60, 60, 10], { 'share.partition.max.record.locks': 100 })
      await a.takes('the first fetch', ['0-119#1'])
      await a.settle(['accept', 1, 119])
      await b.getsNothing('a fetch while the first record is unfinished')
      await a.settle(['release', 0])
      await b.takes('a fetch after its release', ['0#2'])
      await b.settle(['accept', 0])
      await b.takes('a fetch after it is finished', ['120-129#1'])
    },
  },
  {
    id: 'SHARE-23',
    title: 'A share fetch waits for work',
    rule: 'A fetch that finds nothing is held for MaxWaitMs, and a new record ends the wait. A release need not end it.',
    async run(t) {
      const { log, b } = await held(t, 1)
      const waiting = inBackground(b.fetch({ maxWaitMs: 25_000 }))
      await t.time.isHeld('a fetch with nothing to acquire', waiting)
      await log.append(values(1))
      const writtenAt = t.time.now()
      has('the fetch after a new record', await t.time.outwait(waiting), { acquired: ['1#1'] })
      within('its wait after that record', t.time.now() - writtenAt, { max: 15_000 })
    },
  },
  {
    id: 'SHARE-24',
    title: 'The broker can keep dead letters',
    rule: "With errors.deadletterqueue.topic.name, each rejected record and each that uses up its deliveries gets a record in that topic, whose __dlq.errors headers name its place, its group and its delivery count. With errors.deadletterqueue.copy.record.enable it has the original's value.",
    needs: {
      features: { 'share.version': 2 },
      settings: { 'errors.deadletterqueue.topic.name.prefix': 'dlq.' },
    },
    async run(t) {
      const config = { 'errors.deadletterqueue.group.enable': 'true' }
      const letters = await t.topic({ name: `dlq.${t.name()}`, config })
      const { group, log, a } = await held(t, 3, {
        [LIMIT]: 2,
        'errors.deadletterqueue.topic.name': letters.topic,
        'errors.deadletterqueue.copy.record.enable': 'true',
      })
      await a.settle([['accept', 'reject', 'release'], 0, 2])
      await a.takes('the last delivery', ['2#2'])
      await a.settle(['release', 2])
      const fields = ['topic', 'partition', 'offset', 'group', 'delivery.count']
      const read = async (): Promise<string[]> =>
        (await letters.read())
          .flatMap((batch) => decodeRecords(batch, letters))
          .map(({ value, headers }) =>
            [
              value,
              ...fields.map((name) => headers.find(({ key }) => key === `__dlq.errors.${name}`)?.value),
            ].join(' '),
          )
          .sort()
      await t.time.eventually('the dead letters', read, [
        `v1 ${log.topic} 0 1 ${group.id} 1`,
        `v2 ${log.topic} 0 2 ${group.id} 2`,
      ])
    },
  },
])
