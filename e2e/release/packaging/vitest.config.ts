import { availableParallelism } from 'node:os'
import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

// These tests install from the npm registry, so they run apart from `pnpm test`.
export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  test: {
    include: ['*.packaging.ts'],
    globalSetup: './pack-tarballs.ts',
    // These tests mostly wait for npm, so no core is kept free.
    maxWorkers: Math.min(4, availableParallelism() + 1),
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
})
