import { expect, it } from 'vitest'
import { prepareBaseline } from './harness/toolchain.ts'
import { leftOut, readPlan } from './plan.ts'

it('needs only Node by default, and says what it leaves out', () => {
  const plan = readPlan([])
  expect(plan).toMatchObject({ brokers: ['mock'], node24: false, publish: false })
  expect(leftOut(plan)).toContain('peers: platformatic, confluent, franz-go, floor, java')
})

it('leaves nothing out of a full run', () => {
  expect(leftOut(readPlan(['--full']))).toBeNull()
})

it('enters a baseline only when it is given one', () => {
  expect([...readPlan(['--peers', 'none']).entrants]).toEqual(['tidemark'])
  expect([...readPlan(['--peers', 'none', '--baseline', '.']).entrants]).toEqual(['tidemark', 'baseline'])
})

it('refuses a baseline that is no built checkout', () => {
  expect(() => prepareBaseline(import.meta.dirname)).toThrow('is no built checkout')
})

it.each([
  ['--peers kafkaj', '--peers has "kafkaj"'],
  ['--full --size 0.1', 'cannot have --size'],
  ['--full --baseline ../before', 'cannot have --baseline'],
  ['--rounds 0', '--rounds must be'],
  ['--size many', '--size must be'],
  ['--scenarios scale-groups --brokers kafka', 'needs --brokers mock'],
  ['--fast', "Unknown option '--fast'"],
])('refuses %s', (words, message) => {
  expect(() => readPlan(words.split(' '))).toThrow(message)
})
