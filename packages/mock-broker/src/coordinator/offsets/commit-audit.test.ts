import { encodeBatch } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { ConsumerMember, orders, pair, soleMember } from '../testing/members.ts'
import { Rig } from '../testing/rig.ts'

/** Every partition of `orders` ends at 10. */
function filledRig(): Rig {
  const rig = new Rig()
  for (const partition of rig.cluster.topics.get('orders')?.partitions ?? [])
    partition.append(encodeBatch(Array.from({ length: 10 }, () => ({ value: 'x', timestampMs: 0 }))))
  return rig
}

const kinds = (rig: Rig) =>
  rig
    .group()
    .findings()
    .map(({ kind }) => kind)

test('a backwards commit is stored, warned of and listed', async () => {
  const rig = filledRig()
  const member = await soleMember(rig)
  for (const offset of [10n, 10n]) await rig.commit(member, offset)
  rig.groups.audit.assertNone()
  await rig.commit(member, 4n)

  const message =
    'Client "app" at 10.0.0.7:40000 committed offset 4 for orders-0 in group "billing", which moves it backwards from 10'
  expect(rig.group().committed('orders', 0)).toBe(4n)
  expect(rig.warnings).toEqual([message])
  expect(rig.group().findings()).toMatchObject([
    { kind: 'backwards-commit', memberId: member.memberId, previousNextOffset: 10n, nextOffset: 4n },
  ])
  expect(() => rig.groups.audit.assertNone()).toThrow(message)
  rig.groups.audit.clear()
  rig.groups.audit.assertNone()
})

test("an operator's reset is warned of but is no finding, unlike a transaction's", async () => {
  const rig = filledRig()
  for (const offset of [10n, 5n]) await rig.commit({}, offset)
  expect([rig.warnings.length, kinds(rig)]).toEqual([1, []])

  await rig.commitIn(rig.producer('t'), {}, 2n)
  expect(kinds(rig)).toEqual(['backwards-commit'])
})

test('a commit past the log end is listed, and a refused one is not', async () => {
  const rig = filledRig()
  await rig.commit({}, 11n)
  await rig.commit({ generationId: 3 }, 12n)
  expect(rig.group().findings()).toMatchObject([
    { kind: 'commit-past-log-end', logEndOffset: 10n, memberId: null },
  ])
})

test("a classic member may commit what it is giving up, but not another's partition", async () => {
  const rig = filledRig()
  const [leader, follower] = await pair(rig)
  leader.owned = orders(0, 1)
  await Promise.all([leader.join(), follower.join()])
  await leader.sync([
    [leader, orders(0)],
    [follower, orders(2, 3)],
  ])
  for (const partition of [0, 1, 2]) await rig.commit(leader, 1n, { partition })

  expect(rig.group().findings()).toMatchObject([{ kind: 'unowned-partition-commit', partition: 2 }])
})

test('a member of a consumer group owns a partition until it reports it gone', async () => {
  const rig = filledRig()
  const member = new ConsumerMember(rig, 'a')
  await member.join({ serverAssignor: 'range' })
  await new ConsumerMember(rig, 'b').join()
  await member.heartbeat()
  await rig.commit(member, 1n, { partition: 3 })
  expect(kinds(rig)).toEqual([])

  await member.heartbeat()
  await rig.commit(member, 2n, { partition: 3 })
  expect(kinds(rig)).toEqual(['unowned-partition-commit'])
})

test('the first thousand findings are kept, and all are counted', async () => {
  const rig = new Rig()
  for (let offset = 1n; offset <= 1005n; offset++) await rig.commit({}, offset)

  expect(
    rig
      .group()
      .findings()
      .map(({ nextOffset }) => Number(nextOffset)),
  ).toEqual(Array.from({ length: 1000 }, (_, at) => at + 1))
  expect(() => rig.groups.audit.assertNone()).toThrow(/1005 suspicious commits:.*and 995 more/s)
})
