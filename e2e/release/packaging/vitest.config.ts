import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

// These tests install from the npm registry, so they run apart from `pnpm test`.
export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  test: {
    include: ['*.packaging.ts'],
    globalSetup: './pack-tarballs.ts',
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
})
