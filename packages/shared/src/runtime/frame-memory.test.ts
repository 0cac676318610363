import { expect, test, vi } from 'vitest'
import { allocateFrame } from './frame-memory.ts'

test('only the first large frame is preceded by an example block, and only on Linux', () => {
  const example = vi.spyOn(Buffer, 'allocUnsafeSlow')
  expect(allocateFrame(1000)).toHaveLength(1000)
  expect(example).not.toHaveBeenCalled()
  const frames = [allocateFrame(2 << 20), allocateFrame(2 << 20)]
  expect(frames.map(({ buffer }) => buffer.byteLength)).toEqual([2 << 20, 2 << 20])
  expect(example.mock.calls).toEqual(process.platform === 'linux' ? [[30 << 20]] : [])
})
