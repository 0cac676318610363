import { VirtualClock } from '@tidemark/shared'
import { expect, it, vi } from 'vitest'
import { within } from './signals.ts'

it('lets work listen to its deadline once for each partition, with no warning', async () => {
  const warn = vi.spyOn(process, 'emitWarning')
  await within(new VirtualClock(), 1000, [], async (signal) => {
    for (let count = 0; count < 50; count++) signal.addEventListener('abort', () => count)
  })
  expect(warn).not.toHaveBeenCalled()
})
