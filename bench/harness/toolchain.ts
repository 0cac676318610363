// Builds the programs that the benchmarks run.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { ROOT } from '../../e2e/support/toolchains.ts'

export const CACHE: string = join(ROOT, '.cache/bench')
export const PROGRAMS: string = join(ROOT, 'bench/dist')

/** Clients run as plain JavaScript on the built packages, so no loader adds to their time or memory. */
export async function buildPrograms(): Promise<void> {
  rmSync(PROGRAMS, { recursive: true, force: true })
  await build({
    entryPoints: ['worker', 'mock-server'].map((name) => join(ROOT, `bench/programs/${name}.ts`)),
    outdir: PROGRAMS,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    packages: 'external',
    tsconfigRaw: {},
  })
}
