import fc from 'fast-check'
import { expect, test } from 'vitest'
import { KeyTable } from './key-table.ts'

test('behaves like a Map through growth and colliding hashes', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(400), { maxLength: 600, size: 'max' }), (toggles) => {
      const table = new KeyTable()
      const model = new Map()
      for (const n of toggles) {
        const entry = { key: Buffer.from(`${n}`), hash: Math.imul(n >> 2, 0x9e3779b9), next: null }
        expect(table.find(entry.key, entry.hash)).toBe(model.get(n) ?? null)
        if (model.has(n)) table.remove(model.get(n))
        else table.add(entry)
        if (!model.delete(n)) model.set(n, entry)
      }
      expect(table.size).toBe(model.size)
    }),
    { seed: 5, numRuns: 30 },
  )
})
