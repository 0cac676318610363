import { describe, expect, it, vi } from 'vitest'
import { range } from '../../../../../shared/src/testing/numbers.ts'
import { consume, heard, world } from '../../testing/world.ts'

/** While `held` is a list, reports wait in it, as they would for a thread that is busy. */
const thread = vi.hoisted(() => ({ held: null as (() => void)[] | null }))

// Messages arrive late, as a stand-in's do.
vi.mock('./heartbeat.ts', async (original) => {
  const real = await original()
  class Heartbeat extends real.Heartbeat {
    constructor(cluster, settings, report) {
      const later = (receive) => (message) => void cluster.clock.setTimer(5, () => receive(message))
      const hear = (message) => (thread.held ? thread.held.push(() => report(message)) : report(message))
      super(cluster, settings, later(hear))
      this.obey = later(this.obey.bind(this))
    }
  }
  return { Heartbeat }
})

function release(): void {
  const waiting = thread.held ?? []
  thread.held = null
  for (const deliver of waiting) deliver()
}

describe.each(['classic', 'consumer'] as const)('a %s heartbeat whose messages arrive late', (protocol) => {
  it('carries members through rebalances, a loss and their goodbyes', async () => {
    const w = await world({ topics: { t: 4 } })
    const seen: string[] = []
    const members = []
    for (const _ of range(0, 3)) {
      for (const partition of range(0, 4)) await w.fill(5, partition)
      const member = await w.start({ protocol })
      consume(member, seen)
      members.push(member)
    }
    await w.clock.advance(20_000)
    const [first] = members
    const lost = heard(first, 'lost')
    w.cluster.group('g').expireMember(first.groupMetadata().memberId as string)
    await w.clock.advance(20_000)
    expect(lost).toHaveLength(1)
    expect(members.map((member) => member.assignment().length).sort()).toEqual([1, 1, 2])
    expect([seen.length, new Set(seen).size]).toEqual([60, 60])
    await w.run(Promise.all(members.map((member) => member.close())))
    expect(w.cluster.group('g').members()).toEqual([])
  })

  it('goes on while nobody reads its reports', async () => {
    const w = await world()
    const consumer = await w.start({ protocol })
    const beats = heard(consumer, 'heartbeat')
    thread.held = []
    await w.clock.advance(30_000)
    release()
    expect(beats.length).toBeGreaterThan(8)
    expect(consumer.health().healthy).toBe(true)
  })
})

it('follows the epoch alone, and never releases a partition that its member has yet to hear of', async () => {
  const w = await world({ topics: { t: 2 } })
  const leaver = await w.start({ protocol: 'consumer' })
  const busy = await w.start({ protocol: 'consumer' })
  await w.run(leaver.close())
  const lost = heard(busy, 'lost')
  thread.held = []
  await w.clock.advance(10_000)
  const joining = w.create({ protocol: 'consumer' })
  await w.clock.advance(15_000)
  const held = w.cluster
    .group('g')
    .members()
    .map(({ assignment }) => assignment.length)
  release()
  const newcomer = await w.run(joining)
  await w.clock.advance(10_000)
  expect(held.sort()).toEqual([0, 1])
  expect([busy.assignment().length, newcomer.assignment().length, lost]).toEqual([1, 1, []])
})
