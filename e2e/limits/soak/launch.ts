import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'
import { CappedProcess } from '../capped-process.ts'

/** Runs a program of this folder on plain Node and the built packages, so that no loader adds to its memory. */
export function launch(program: string, settings: object, limitMs: number): CappedProcess {
  const outfile = fileURLToPath(new URL(`./.cache/${program}.mjs`, import.meta.url))
  buildSync({
    entryPoints: [fileURLToPath(new URL(`./${program}.ts`, import.meta.url))],
    outfile,
    bundle: true,
    external: ['@tidemark/*'],
    format: 'esm',
    platform: 'node',
    target: 'node20',
    tsconfigRaw: {},
  })
  return new CappedProcess([outfile, JSON.stringify(settings)], limitMs)
}
