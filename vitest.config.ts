import { availableParallelism } from 'node:os'
import { fileURLToPath } from 'node:url'
import { defaultExclude, defineConfig } from 'vitest/config'
import { tallyReporter } from './scripts/tally-reporter.ts'

const packages = fileURLToPath(new URL('./packages', import.meta.url))
const sharedBroker = 'e2e/**/*.kafka.test.ts'
const ownCluster = 'e2e/**/*.cluster.test.ts'

export default defineConfig({
  resolve: {
    alias: [
      { find: 'tidemark/postgres', replacement: `${packages}/client/src/postgres.ts` },
      { find: /^@?tidemark\/([a-z-]+)$/, replacement: `${packages}/$1/src/index.ts` },
      { find: /^@tidemark\/([a-z-]+)\/(.+)$/, replacement: `${packages}/$1/src/$2.ts` },
    ],
  },
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Many tests wait on a child process or a broker, so no core is kept free.
    maxWorkers: Math.min(8, availableParallelism()),
    reporters: ['default', tallyReporter],
    // See e2e/support/kafka/README.md. A project's global set-up runs only if one of its files is selected.
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{packages,e2e,examples,scripts,bench}/**/*.test.ts'],
          exclude: [...defaultExclude, '**/.cache/**', sharedBroker, ownCluster],
        },
      },
      {
        extends: true,
        test: {
          name: 'kafka',
          include: [sharedBroker],
          globalSetup: './e2e/support/kafka/global-setup.ts',
          testTimeout: 120_000,
          sequence: { groupOrder: 1 },
        },
      },
      {
        extends: true,
        test: {
          name: 'cluster',
          include: [ownCluster],
          fileParallelism: false,
          testTimeout: 300_000,
          hookTimeout: 300_000,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
})
