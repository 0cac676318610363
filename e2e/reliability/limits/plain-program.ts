import { basename, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'

/** Compiles a program for plain Node and the built packages, so that no loader costs it time or memory. */
export function plainProgram(source: URL): string {
  const entry = fileURLToPath(source)
  const outfile = join(dirname(entry), '.cache', `${basename(entry, '.ts')}.mjs`)
  buildSync({
    entryPoints: [entry],
    outfile,
    bundle: true,
    external: ['@tidemark/*', 'pg'],
    format: 'esm',
    platform: 'node',
    target: 'node20',
    tsconfigRaw: {},
  })
  return outfile
}
