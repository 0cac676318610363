// Puts the zstd library into the build in place of compression/zstd-copy.ts. Compressed, its binary takes a quarter of
// the room that the library's own embedded form would take in every bundle.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { brotliCompressSync, constants } from 'node:zlib'
import { build, type Plugin } from 'rolldown'

const LIBRARY = '@dweb-browser/zstd-wasm'
const NOTICE = `/*! ${readFileSync(new URL('zstd-notice.txt', import.meta.url), 'utf8')}*/`
const pathOf = (specifier: string): string => fileURLToPath(import.meta.resolve(specifier))

const binary = brotliCompressSync(readFileSync(pathOf(`${LIBRARY}/zstd_wasm_bg.wasm`)), {
  params: { [constants.BROTLI_PARAM_QUALITY]: 9 },
}).toString('base64')

/** The library as a script that declares `zstd`, so that each run of it makes a copy. */
const { output } = await build({
  input: 'api',
  plugins: [
    {
      name: 'api',
      resolveId: (id) => (id === 'api' ? id : pathOf(id)),
      load: (id) => (id === 'api' ? `export { compress, decompress, initSync } from '${LIBRARY}'` : null),
    },
  ],
  checks: { emptyImportMeta: false },
  write: false,
  output: { format: 'iife', name: 'zstd', comments: false },
})

/** With `beside`, the binary gets a file of its own, which is read only when zstd is used. */
export function embeddedZstd(place: 'inside' | 'beside'): Plugin {
  return {
    name: 'embedded-zstd',
    load: {
      filter: { id: /zstd-copy\.ts$/ },
      handler() {
        if (place === 'beside')
          this.emitFile({
            type: 'asset',
            fileName: 'zstd.cjs',
            source: `${NOTICE}\nmodule.exports = '${binary}'\n`,
          })
        const text = place === 'beside' ? "require('./zstd.cjs')" : `'${binary}'`
        return `${NOTICE}
          let compiled
          export function copyOfLibzstd() {
            ${output[0].code}
            const { brotliDecompressSync } = process.getBuiltinModule('node:zlib')
            compiled ??= new WebAssembly.Module(brotliDecompressSync(Buffer.from(${text}, 'base64')))
            zstd.initSync({ module: compiled })
            return zstd
          }`
      },
    },
    resolveId: { filter: { id: /^\.\/zstd\.cjs$/ }, handler: (id) => ({ id, external: 'absolute' }) },
  }
}
