import { expect, test } from 'vitest'
import { kafkaSource } from './source.ts'

test('reads a list of addresses as a running cluster', () => {
  expect(kafkaSource('a:1, b:2')).toEqual({ kind: 'running', brokers: ['a:1', 'b:2'] })
})

test('refuses a misspelt source instead of skipping the tests', () => {
  expect(() => kafkaSource('docker')).toThrow(/TIDEMARK_KAFKA must be/)
})
