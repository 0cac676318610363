import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { RULES_PAGE, rulesPage } from './conformance-rules.ts'

test('the rule catalogue is current; `pnpm conformance-rules` rewrites it', () => {
  expect(readFileSync(RULES_PAGE, 'utf8')).toBe(rulesPage())
})
