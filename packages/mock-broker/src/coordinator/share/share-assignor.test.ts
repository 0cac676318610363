import { expect, test } from 'vitest'
import { assignShares } from './share-assignor.ts'

const refs = (topic: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${topic}:${index}`)

test('as members come and go, none is idle, every partition is read, and the load is even', () => {
  for (let partitions = 1; partitions <= 9; partitions++) {
    let targets = new Map<string, Set<string>>()
    for (const size of [1, 2, 3, 5, 8, 12, 7, 4, 11, 2]) {
      const members = Array.from({ length: size }, (_, index) => `m${(index * 5 + size) % 13}`).map(
        (memberId) => ({
          memberId,
          topics: ['t'],
          former: targets.get(memberId) ?? new Set<string>(),
        }),
      )
      const topics = new Map([['t', refs('t', partitions)]])
      targets = assignShares(members, topics)
      const loads = Array.from(targets.values(), (target) => target.size)
      expect(Math.min(...loads)).toBeGreaterThan(0)
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1)
      for (const ref of refs('t', partitions))
        expect([...targets.values()].filter((target) => target.has(ref))).toHaveLength(
          Math.ceil(size / partitions),
        )
    }
  }
})

test('a member gets only the topics that it subscribes to', () => {
  const former = new Set<string>()
  const members = [
    { memberId: 'a', topics: ['t'], former },
    { memberId: 'b', topics: ['t', 'u'], former },
  ]
  const topics = new Map([
    ['t', refs('t', 1)],
    ['u', refs('u', 2)],
  ])
  expect(Array.from(assignShares(members, topics).values(), (target) => [...target])).toEqual([
    ['t:0'],
    ['t:0', 'u:0', 'u:1'],
  ])
})
