// Builds the programs that the benchmarks run.
import { cpSync, rmSync, symlinkSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { build } from 'esbuild'
import { ROOT } from '../../e2e/support/toolchains.ts'

export const CACHE: string = join(ROOT, '.cache/bench')
export const PROGRAMS: string = join(ROOT, 'bench/dist')
export const BASELINE_PROGRAMS: string = join(CACHE, 'baseline')

/** Clients run as plain JavaScript on the built packages, so no loader adds to their time or memory. */
export async function buildPrograms(): Promise<void> {
  rmSync(PROGRAMS, { recursive: true, force: true })
  await build({
    entryPoints: ['worker', 'mock-server', 'link', 'hashing-handler'].map((name) =>
      join(ROOT, `bench/programs/${name}.ts`),
    ),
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

/** Copies the built programs to where their imports find the packages of another checkout. */
export function prepareBaseline(checkout: string): void {
  const packages = join(checkout, 'bench/node_modules')
  try {
    // An absolute path, as a name could also be found through NODE_PATH.
    createRequire(import.meta.url).resolve(join(packages, '@tidemark/client'))
  } catch (cause) {
    const problem = `--baseline has "${checkout}", which is no built checkout of Tidemark`
    throw new Error(`${problem}. Run \`pnpm install\` and \`pnpm build\` there.`, { cause })
  }
  rmSync(BASELINE_PROGRAMS, { recursive: true, force: true })
  cpSync(PROGRAMS, BASELINE_PROGRAMS, { recursive: true })
  symlinkSync(packages, join(BASELINE_PROGRAMS, 'node_modules'), 'junction')
}
