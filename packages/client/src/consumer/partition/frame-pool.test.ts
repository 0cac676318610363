import { expect, it, vi } from 'vitest'
import { FramePool } from './frame-pool.ts'

const MIB = 2 ** 20
const tenant = (sizeBytes: number) => ({ sizeBytes, moveOut: vi.fn() })

it('uses a frame again only when its last tenant has left, and only within its allowance', () => {
  const pool = new FramePool()
  pool.tidy(4 * MIB)
  const frame = pool.allocate(MIB)
  const [first, second] = [pool.hold(frame, tenant(1)), pool.hold(frame, tenant(1))]
  first()
  first()
  expect(pool.allocate(MIB).buffer === frame.buffer).toBe(false)
  second()
  const again = pool.allocate(MIB)
  expect(again.buffer === frame.buffer).toBe(true)
  pool.hold(again, tenant(1))()
  pool.tidy(0)
  expect(pool.allocate(MIB).buffer === frame.buffer).toBe(false)
})

it('never takes in memory that it has not lent', () => {
  const pool = new FramePool()
  pool.tidy(4 * MIB)
  const foreign = Buffer.alloc(MIB)
  pool.hold(foreign, tenant(1))()
  expect(pool.allocate(MIB).buffer === foreign.buffer).toBe(false)
})

it('moves out the few bytes that would keep whole frames, and leaves full frames alone', () => {
  const pool = new FramePool()
  const tenants = [MIB, 10, 10, 10, 10, 10, 10].map(tenant)
  for (const each of tenants) pool.hold(pool.allocate(MIB), each)
  pool.tidy(0)
  expect(tenants.map(({ moveOut }) => moveOut.mock.calls.length)).toEqual([0, 1, 1, 1, 1, 1, 1])
})
