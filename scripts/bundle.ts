// Turns one entry into the text of a CommonJS bundle. V8 scans that text at every start and keeps it on the heap,
// so it holds no comments and only the parts of valibot that are used. Names and lines stay, for stack traces.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type BuildOptions, build, type Plugin, transform } from 'esbuild'

const SHARED = '@tidemark/shared'
const VALIBOT = join(createRequire(import.meta.url).resolve('valibot'), '../..')

export function entryOptions(source: string): BuildOptions {
  return {
    entryPoints: [source],
    bundle: true,
    packages: 'external',
    external: ['@tidemark/*'],
    platform: 'node',
    target: 'node20',
    // Without the workspace's path aliases, sibling packages stay imports.
    tsconfigRaw: {},
  }
}

export async function exportsOf(source: string): Promise<string[]> {
  const { metafile } = await build({ ...entryOptions(source), format: 'esm', write: false, metafile: true })
  return Object.values(metafile.outputs).flatMap((file) => file.exports)
}

const sharedNames = await exportsOf(
  fileURLToPath(new URL('../packages/shared/src/index.ts', import.meta.url)),
)

const valibotInside: Plugin = {
  name: 'valibot',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^valibot$/ }, () => ({ path: join(VALIBOT, 'dist/index.mjs') })),
}

/** Left alone, esbuild requires the package once for each file, and looks a name up in it at every use. */
const sharedAsVariables: Plugin = {
  name: 'shared',
  setup(bundler) {
    const contents = [
      `const shared = require('${SHARED}')`,
      'const fromShared = (name) => shared[name]',
      ...sharedNames.map((name) => `export const ${name} = /* @__PURE__ */ fromShared('${name}')`),
    ].join('\n')
    bundler.onResolve({ filter: new RegExp(`^${SHARED}$`) }, ({ path, namespace }) =>
      namespace === 'variables' ? { path, external: true } : { path, namespace: 'variables' },
    )
    bundler.onLoad({ filter: /./, namespace: 'variables' }, () => ({ contents }))
  },
}

export async function commonJsBundle(source: string): Promise<string> {
  const { outputFiles, metafile } = await build({
    ...entryOptions(source),
    format: 'cjs',
    write: false,
    metafile: true,
    // Only this drops every comment. The layout is put back below.
    minifyWhitespace: true,
    plugins: [valibotInside, sharedAsVariables],
    // Jest cannot run import() without a flag, so a lazy import becomes a lazy require.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: "'use strict';\nconst moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
    // Plain properties, as a hand-written CommonJS module has: a test can replace one, and a default
    // import compiled to `require` gives the whole module.
    footer: { js: 'module.exports = { ...module.exports };' },
  })
  const { code } = await transform(outputFiles.map(({ text }) => text).join(''))
  if (!Object.keys(metafile.inputs).some((path) => path.endsWith('valibot/dist/index.mjs'))) return code
  return `${code}/*! This file includes parts of valibot.\n\n${readFileSync(join(VALIBOT, 'LICENSE.md'), 'utf8')}*/\n`
}
