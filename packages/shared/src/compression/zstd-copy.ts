// The build replaces this file with one that holds the library, so that a bundle needs no file beside it.
import { createRequire } from 'node:module'
import type * as Zstd from '@dweb-browser/zstd-wasm'

export type Libzstd = Pick<typeof Zstd, 'compress' | 'decompress'>

/** A new copy of the library. Each has one WebAssembly instance, which it cannot reset. */
export function copyOfLibzstd(): Libzstd {
  const require = createRequire(import.meta.url)
  const path = require.resolve('@dweb-browser/zstd-wasm')
  delete require.cache[path]
  return require(path)
}
