import { expect, test, vi } from 'vitest'
import { KafkaError } from './kafka-error.ts'

test('instanceof takes the errors of another copy of the class, and nothing else', async () => {
  vi.resetModules()
  const other = await import('./kafka-error.ts')
  class Special extends KafkaError {}

  expect(other.KafkaError).not.toBe(KafkaError)
  expect(new other.KafkaError('ABORTED', '') instanceof KafkaError).toBe(true)
  expect(new Special('ABORTED', '') instanceof Special).toBe(true)
  expect(new KafkaError('ABORTED', '') instanceof Special).toBe(false)
  for (const value of [new Error(), { name: 'KafkaError' }, null, 'text'])
    expect(value instanceof KafkaError).toBe(false)
})
