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

/**
 * A process that is killed inside a handler never switches its async context off. Before Node 24 that would slow
 * every promise of every later seed and bundle, so the bundle gives it out.
 */
const EXPOSE_CONTEXT: Patch = {
  file: 'packages/client/src/async/caller-scope.ts',
  find: 'const storage =',
  replace: 'export const storage =',
}
const ENTRY = `
  export { simulate } from './e2e/reliability/simulation/simulate.ts'
  export { storage } from './${EXPOSE_CONTEXT.file}'`

/** Builds the simulation, the client and the mock from their sources into one module, and loads it. */
export async function loadSimulation(changes: readonly Patch[] = []): Promise<typeof simulate> {
  const patches = [EXPOSE_CONTEXT, ...changes]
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
    if (!source.includes('import.meta.url')) return source
    const url = JSON.stringify(pathToFileURL(path).href)
    return `const sourceUrl = ${url}; ${source.replaceAll('import.meta.url', 'sourceUrl')}`
  }
  try {
    await build({
      stdin: { contents: ENTRY, resolveDir: root },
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
    const bundle: { simulate: typeof simulate; storage: { disable(): void } } = createRequire(
      import.meta.url,
    )(outfile)
    return (seed, group) => bundle.simulate(seed, group).finally(() => bundle.storage.disable())
  } finally {
    await rm(folder, { recursive: true })
  }
}
