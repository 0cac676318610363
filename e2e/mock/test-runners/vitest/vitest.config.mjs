import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['*.spec.ts'],
    testTimeout: 120_000,
    // Node loads the built packages itself, as it does when they are in node_modules.
    server: { deps: { external: [/\/dist\//] } },
  },
})
