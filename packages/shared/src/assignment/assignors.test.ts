import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { consistentHashAssignor } from './consistent-hash.ts'
import { rangeAssignor } from './range.ts'
import { roundRobinAssignor } from './round-robin.ts'
import { cooperativeStickyAssignor, stickyAssignor } from './sticky.ts'
import { decodeGeneration, decodeStickyUserData, encodeStickyUserData } from './sticky-user-data.ts'
import { runAssignor, validateAssignment } from './validate.ts'

const runs = (numRuns) => ({ seed: 4_217, numRuns })
const label = ({ topic, partition }) => `${topic}${partition}`
const parse = (text) => text.split(' ').map((word) => ({ topic: word[0], partition: Number(word.slice(1)) }))
const show = (assignment) =>
  Object.fromEntries([...assignment].map(([id, list]) => [id, list.map(label).join(' ')]))
const member = (memberId, topics, rest = {}) => ({
  ...{
    memberId,
    topics: [...topics],
    instanceId: null,
    owned: [],
    generation: null,
    userData: null,
    rack: null,
  },
  ...rest,
})
const group = (counts, ...members) => ({ members, partitionCounts: new Map(Object.entries(counts)) })
const wanted = ({ members, partitionCounts }) =>
  [...partitionCounts]
    .filter(([topic]) => members.some((m) => m.topics.includes(topic)))
    .flatMap(([topic, count]) => Array.from({ length: count }, (_, partition) => ({ topic, partition })))
const labelsOf = (assignment) => [...assignment.values()].flat().map(label).sort()
const adopt = (input, assignment) => ({
  ...input,
  members: input.members.map((m) => ({ ...m, owned: assignment.get(m.memberId), generation: 2 })),
})

/** Groups with unequal subscriptions, in which a partition has at most one owner, subscribed or not. */
const groups = (maxMembers, maxPartitions) =>
  fc
    .record({
      counts: fc.array(fc.nat(maxPartitions), { minLength: 4, maxLength: 4 }),
      subscriptions: fc.array(fc.subarray([...'abcdz']), { minLength: 1, maxLength: maxMembers }),
      owners: fc.infiniteStream(fc.nat(maxMembers)),
    })
    .map(({ counts, subscriptions, owners }) => {
      const members = subscriptions.map((topics, i) => member(`m${i}`, topics, { owned: [], generation: 1 }))
      const input = group(Object.fromEntries(counts.map((count, i) => ['abcd'[i], count])), ...members)
      for (const partition of wanted(input)) members[owners.next().value]?.owned.push(partition)
      return input
    })

const all = [
  rangeAssignor(),
  roundRobinAssignor(),
  stickyAssignor(),
  cooperativeStickyAssignor(),
  consistentHashAssignor(),
]

describe.each(all)('$name', (assignor) => {
  test('gives each partition one subscribed owner, in two rounds at most, whatever the order of members', () => {
    const property = fc.property(groups(8, 20), (input) => {
      const first = assignor.assign(input)
      validateAssignment(assignor.name, input, first)
      expect(show(assignor.assign({ ...input, members: input.members.toReversed() }))).toEqual(show(first))
      const second = assignor.assign(adopt(input, first))
      expect(labelsOf(assignor.cooperative ? second : first)).toEqual(wanted(input).map(label).sort())
      for (const [id, kept] of first) expect(second.get(id)).toEqual(expect.arrayContaining(kept))
    })
    fc.assert(property, runs(200))
  })

  test('handles 20,000 partitions of 200 topics and 400 members with unequal subscriptions', () => {
    const topics = Array.from({ length: 200 }, (_, i) => `t${i}.`)
    const members = Array.from({ length: 400 }, (_, m) =>
      member(
        `m${m}`,
        topics.filter((_, t) => (m * 31 + t * t) % (3 + (m % 50)) < 3),
      ),
    )
    const input = group(Object.fromEntries(topics.map((topic) => [topic, 100])), ...members)
    const before = assignor.assign(input)
    const smaller = { ...input, members: adopt(input, before).members.slice(40) }
    const after = assignor.assign(smaller)
    validateAssignment(assignor.name, smaller, after)
    expect(labelsOf(before)).toHaveLength(20_000)
  })
})

describe.each(all.filter((assignor) => assignor.cooperative))('$name', (assignor) => {
  test('never hands out a partition that another member owns', () => {
    const property = fc.property(groups(6, 10), (input) => {
      const result = assignor.assign(input)
      for (const { memberId, owned } of input.members) {
        const elsewhere = [...result].flatMap(([id, list]) => (id === memberId ? [] : list.map(label)))
        expect(owned.map(label).filter((name) => elsewhere.includes(name))).toEqual([])
      }
    })
    fc.assert(property, runs(200))
  })
})

test('range cuts each topic into blocks, static members first by instance id', () => {
  const input = group(
    { a: 5, b: 2 },
    member('x', 'ab'),
    member('y', 'ab', { instanceId: '2' }),
    member('z', 'a', { instanceId: '1' }),
  )
  expect(show(rangeAssignor().assign(input))).toEqual({ z: 'a0 a1', y: 'a2 a3 b0', x: 'a4 b1' })
})

test('round robin keeps its turn across topics and passes over members that do not subscribe', () => {
  const input = group({ a: 2, b: 3, c: 2 }, member('x', 'abc'), member('y', 'ac'), member('z', 'abc'))
  expect(show(roundRobinAssignor().assign(input))).toEqual({ x: 'a0 b1 c0', y: 'a1 c1', z: 'b0 b2' })
})

describe('sticky', () => {
  /** The unevenness and then the moves of an assignment, as one number. */
  const score = (members, lists) =>
    lists.reduce((sum, list, i) => {
      const owned = members[i].owned.map(label)
      return (
        sum + 1000 * list.length ** 2 + list.filter((partition) => !owned.includes(label(partition))).length
      )
    }, 0)

  function bestScore(members, [partition, ...rest], lists) {
    if (!partition) return score(members, lists)
    const takers = [...members.keys()].filter((i) => members[i].topics.includes(partition.topic))
    return Math.min(...takers.map((i) => bestScore(members, rest, lists.with(i, [...lists[i], partition]))))
  }

  test('is as even, and then moves as little, as the best of all possible assignments', () => {
    const property = fc.property(
      groups(4, 3).filter((input) => wanted(input).length <= 8),
      (input) => {
        const { members } = input
        const result = stickyAssignor().assign(input)
        const best = bestScore(
          members,
          wanted(input),
          members.map(() => []),
        )
        expect(
          score(
            members,
            members.map((m) => result.get(m.memberId)),
          ),
        ).toBe(best)
      },
    )
    fc.assert(property, runs(600))
  })

  test('spreads every topic over the members', () => {
    const result = stickyAssignor().assign(group({ a: 2, b: 2 }, member('x', 'ab'), member('y', 'ab')))
    expect(show(result)).toEqual({ x: 'a0 b0', y: 'a1 b1' })
  })

  test('takes the last assignment from the user data, the later generation winning', () => {
    const assignor = stickyAssignor()
    const last = (text, generation) => ({
      userData: assignor.userData({ topics: [], lastAssigned: parse(text), generation }),
    })
    const input = group({ a: 4 }, member('x', 'a', last('a0 a3', 4)), member('y', 'a', last('a0 a2', 5)))
    expect(show(assignor.assign(input))).toEqual({ x: 'a1 a3', y: 'a0 a2' })
  })

  test("writes Java's user data, and reads its older form and junk", () => {
    const bytes = encodeStickyUserData(parse('a1 a2'), 7)
    expect(bytes.toString('hex')).toBe('0000000100016100000002000000010000000200000007')
    expect(decodeStickyUserData(bytes.subarray(0, -4))).toEqual({ owned: parse('a1 a2'), generation: null })
    expect(decodeStickyUserData(Buffer.from('ffffffffffff', 'hex'))).toBeNull()
    expect(decodeGeneration(bytes)).toBe(7)
  })
})

describe('cooperative-sticky', () => {
  const assignor = cooperativeStickyAssignor()
  const owning = (id, text, generation) => member(id, 'a', { owned: parse(text), generation })

  test('ignores the claims of a member that missed a generation', () => {
    expect(show(assignor.assign(group({ a: 2 }, owning('x', 'a0 a1', 1), owning('y', 'a0', 2))))).toEqual({
      x: 'a1',
      y: 'a0',
    })
  })

  test('reads the generation of an old subscription from its user data', () => {
    const old = { ...owning('y', 'a0', null), userData: assignor.userData({ generation: 2 }) }
    expect(show(assignor.assign(group({ a: 2 }, owning('x', 'a0 a1', 1), old)))).toEqual({ x: 'a1', y: 'a0' })
  })

  test('takes a disputed partition from both claimants, and forgets partitions that are gone', () => {
    const input = group({ a: 3 }, owning('x', 'a0 a1 a9', 3), owning('y', 'a0 a2', 3))
    expect(show(assignor.assign(input))).toEqual({ x: 'a1', y: 'a2' })
  })
})

describe('consistent-hash', () => {
  const named = (memberId, id) =>
    member(memberId, 'a', { userData: consistentHashAssignor({ id }).userData({}) })
  const assign = (count, ...members) => consistentHashAssignor().assign(group({ a: count }, ...members))

  test('keeps the ring that other releases compute, by id, instance id or member id', () => {
    const result = show(assign(12, named('1', 'x'), member('2', 'a', { instanceId: 'y' }), member('z', 'a')))
    expect(result).toMatchInlineSnapshot(`
      {
        "1": "a0 a8",
        "2": "a1 a2 a3 a4 a6 a9 a10",
        "z": "a5 a7 a11",
      }
    `)
    expect(show(assign(12, member('x', 'a'), named('9', 'y'), named('8', 'z')))).toEqual({
      x: result[1],
      9: result[2],
      8: result.z,
    })
  })

  test('moves partitions only to a newcomer, and is roughly even', () => {
    const members = Array.from({ length: 9 }, (_, i) => named(`m${i}`, `host-${i}`))
    const before = assign(2000, ...members)
    const after = assign(2000, ...members, named('new', 'host-9'))
    for (const [id, list] of before) expect(list).toEqual(expect.arrayContaining(after.get(id)))
    for (const list of after.values()) expect(Math.abs(list.length - 200)).toBeLessThan(70)
  })

  test('leaves no member idle because it shares an id', () => {
    for (const list of assign(100, named('1', 'x'), named('2', 'x')).values()) expect(list).not.toEqual([])
  })

  test('refuses bad options', () => {
    expect(() => consistentHashAssignor({ id: '' })).toThrow(/"id"/)
    expect(() => consistentHashAssignor({ name: 'x' })).toThrow(/"name" is not known/)
  })
})

describe('runAssignor', () => {
  const input = group({ a: 2, b: 1 }, member('x', 'a', { owned: parse('a0') }), member('y', 'a'))
  const run = (result, cooperative = false) =>
    runAssignor({ name: 'mine', cooperative, assign: async () => result }, input)
  const mapOf = (lists) => new Map(Object.entries(lists).map(([id, text]) => [id, parse(text)]))

  test.each([
    [mapOf({ x: 'a0', y: 'a0' }), /'mine' gave a-0 to both 'x' and 'y'/],
    [mapOf({ x: 'b0' }), /does not subscribe/],
    [mapOf({ x: 'a2' }), /a-2, which does not exist/],
    [mapOf({ w: 'a0' }), /'w', which is not a member/],
    [{ x: [] }, /must return a Map/],
  ])('refuses a bad assignment (%#)', async (result, message) => {
    await expect(run(result)).rejects.toThrow(message)
  })

  test('covers every member, and withholds for a cooperative assignor only', async () => {
    expect(show(await run(mapOf({ y: 'a0 a1' })))).toEqual({ x: '', y: 'a0 a1' })
    expect(show(await run(mapOf({ y: 'a0 a1' }), true))).toEqual({ x: '', y: 'a1' })
  })
})
