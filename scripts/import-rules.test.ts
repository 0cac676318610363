import { expect, it } from 'vitest'
import { importProblem } from './import-rules.ts'

it.each([
  ['client/src/push/a.ts', '../pull/b.ts'],
  ['client/src/group/classic/a.ts', '../../cluster/b.ts'],
  ['client/src/index.ts', '@tidemark/shared'],
  ['kafkajs/src/index.ts', '@tidemark/client'],
])('lets %s import %s', (file, specifier) => {
  expect(importProblem(file, specifier)).toBeNull()
})

it.each([
  ['client/src/cluster/a.ts', '../pull/b.ts', 'above it'],
  ['mock-broker/src/log/a.ts', '../index.ts', 'above it'],
  ['client/src/index.ts', '@tidemark/mock-broker', 'may not import mock-broker'],
  ['client/src/index.ts', '../../shared/src/index.ts', 'leaves its package'],
  ['client/src/index.ts', './novel/a.ts', 'novel has no layer'],
])('stops %s from importing %s', (file, specifier, reason) => {
  expect(importProblem(file, specifier)).toContain(reason)
})
