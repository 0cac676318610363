import { createRequire } from 'node:module'
import { expect, test } from 'vitest'
import { loadLibrary, nativeLibrary } from './load-library.ts'

const require = createRequire(import.meta.url)

test('a missing library is named, with the command that installs it', () => {
  const library = { name: '@absent/api', load: () => require('@absent/api/part') }
  expect(() => loadLibrary(library, 'The feature')).toThrow(
    expect.objectContaining({
      code: 'MISSING_DEPENDENCY',
      message: 'The feature needs the package @absent/api. Install it with: npm install @absent/api',
    }),
  )
})

test('a library that fails as it loads is named, with the reason', () => {
  const library = { name: 'broken', load: (fail) => fail(new Error('no WebAssembly')) }
  expect(() => loadLibrary(library, 'The feature')).toThrow(
    'The feature needs the package broken, which failed to load: no WebAssembly',
  )
})

test('a missing native library is null, so that its fallback is used', () => {
  expect(nativeLibrary('@absent/native')).toBeNull()
  expect(nativeLibrary('snappy')).toHaveProperty('compressSync')
})
