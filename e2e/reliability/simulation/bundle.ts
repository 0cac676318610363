import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import type { simulate } from './simulate.ts'

/** A change to one source file, made only in the bundle. */
export interface Patch {
  /** From the repository's root. */
  file: string
  /** Must occur exactly once. */
  find: string
  replace: string
}

const root = fileURLToPath(new URL('../../..', import.meta.url))

/** Builds the simulation, the client and the mock from their sources into one module, and loads it. */
export async function loadSimulation(patches: readonly Patch[] = []): Promise<typeof simulate> {
  const folder = await mkdtemp(join(tmpdir(), 'tidemark-simulation-'))
  const outfile = join(folder, 'simulate.cjs')
  const unapplied = new Set(patches)
  const load = async (path: string): Promise<string> => {
    let source = await readFile(path, 'utf8')
    for (const patch of patches.filter(({ file }) => join(root, file) === path)) {
      const parts = source.split(patch.find)
      if (parts.length === 2) unapplied.delete(patch)
      source = parts.join(patch.replace)
    }
    // Libraries that load on first use are found from where the source is.
    return source.replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path).href))
  }
  try {
    await build({
      entryPoints: [join(root, 'e2e/reliability/simulation/simulate.ts')],
      outfile,
      bundle: true,
      platform: 'node',
      target: 'node20',
      tsconfig: join(root, 'tsconfig.json'),
      external: ['undici', 'msgpackr'],
      logLevel: 'silent',
      plugins: [
        {
          name: 'patches',
          setup: (plugin) =>
            plugin.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
              contents: await load(path),
              loader: 'ts',
            })),
        },
      ],
    })
    for (const { file, find } of unapplied)
      throw new Error(`${file} no longer holds this exactly once: ${find}`)
    return createRequire(import.meta.url)(outfile).simulate
  } finally {
    await rm(folder, { recursive: true })
  }
}
