import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'
import workspace from '../../../vitest.config.ts'

export default defineConfig(({ mode }) => ({
  root: fileURLToPath(new URL('../../..', import.meta.url)),
  resolve: workspace.resolve,
  test: {
    include: ['e2e/compatibility/interop/*.interop.ts'],
    globalSetup: mode === 'kafka' ? ['./e2e/support/kafka/global-setup.ts'] : [],
    fileParallelism: false,
    reporters: ['verbose'],
    testTimeout: 180_000,
    // A hook installs a client.
    hookTimeout: 600_000,
  },
}))
