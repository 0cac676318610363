import { expect, test } from 'vitest'
import { loadPeer } from './load-library.ts'

test.each([
  ['not-installed/dist/part', 'not-installed'],
  ['@not-installed/api', '@not-installed/api'],
])('a missing %s names the package to install', (specifier, name) => {
  expect(() => loadPeer(specifier, 'The feature')).toThrow(
    expect.objectContaining({
      code: 'MISSING_DEPENDENCY',
      message: `The feature needs the package ${name}. Install it with: npm install ${name}`,
    }),
  )
})
