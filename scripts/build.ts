// Builds every package into its dist folder: one CommonJS bundle an entry, and an ES module that
// re-exports it. One copy of the code serves `import` and `require`, so both give the same classes.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type BuildOptions, build, type Plugin } from 'esbuild'
import { buildInspectorPage } from './build-inspector-page.ts'
import { assembleRootPackage } from './root-package.ts'

const root = fileURLToPath(new URL('..', import.meta.url))
const declarations = join(root, '.cache/types')
const withTypes = !process.argv.includes('--no-types')

interface Entry {
  name: string
  /** Without a `require` target, because what it imports cannot be required. */
  importOnly: boolean
}

/** Files that a package starts as processes of their own. They are built like entries, but not exported. */
const PROGRAMS: Record<string, Entry[]> = { conformance: [{ name: 'client-host', importOnly: false }] }

/** A second copy of the main entry would have classes of its own. */
const mainEntryStaysAnImport: Plugin = {
  name: 'main-entry',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/index\.ts$/ }, () => ({ path: './index.mjs', external: true })),
}

/** esbuild copies a module's exports for each file that imports it whole. Through this one it does so once. */
const oneCopyOfValibot: Plugin = {
  name: 'valibot',
  setup(bundler) {
    bundler.onResolve({ filter: /^valibot$/ }, ({ path, namespace }) =>
      namespace === 'whole' ? { path, external: true } : { path, namespace: 'whole' },
    )
    bundler.onLoad({ filter: /./, namespace: 'whole' }, () => ({ contents: "export * from 'valibot'" }))
  },
}

function entriesOf(directory: string): Entry[] {
  const manifest = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8')) as {
    exports: Record<string, string | { import: string; require?: string }>
  }
  return Object.values(manifest.exports).flatMap((target) =>
    typeof target === 'string'
      ? []
      : [{ name: basename(target.import, '.mjs'), importOnly: target.require === undefined }],
  )
}

async function buildEntry(directory: string, { name: entry, importOnly }: Entry): Promise<void> {
  const common: BuildOptions = {
    entryPoints: [join(directory, 'src', `${entry}.ts`)],
    bundle: true,
    packages: 'external',
    external: ['@tidemark/*'],
    platform: 'node',
    target: 'node20',
    // Without the workspace's path aliases, sibling packages stay imports.
    tsconfigRaw: {},
  }
  const output = join(directory, 'dist', entry)
  if (importOnly) {
    await build({ ...common, format: 'esm', outfile: `${output}.mjs`, plugins: [mainEntryStaysAnImport] })
    if (withTypes) renameSync(`${output}.d.ts`, `${output}.d.mts`)
    return
  }
  await build({
    ...common,
    format: 'cjs',
    outfile: `${output}.js`,
    plugins: [oneCopyOfValibot],
    // Jest cannot run import() without a flag, so a lazy import becomes a lazy require.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: "'use strict';\nconst moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
    // Plain properties, as a hand-written CommonJS module has: a test can replace one, and a default
    // import compiled to `require` gives the whole module.
    footer: { js: 'module.exports = { ...module.exports };' },
  })
  const { metafile } = await build({ ...common, format: 'esm', write: false, metafile: true })
  const named = Object.values(metafile.outputs)
    .flatMap((file) => file.exports)
    .join(', ')
  // kafkajs is CommonJS, so its users also take the whole module as a default import.
  const from = `'./${entry}.js'\n`
  const itself = basename(directory) === 'kafkajs' ? 'export default entry\n' : ''
  // Node scans the text of a CommonJS file that is imported, which for a bundle costs more than running it.
  // It also follows `module.exports = require(…)`, hence the variable.
  writeFileSync(`${output}.bridge.js`, `const entry = require('./${entry}.js')\nmodule.exports = entry\n`)
  writeFileSync(
    `${output}.mjs`,
    `import entry from './${entry}.bridge.js'\nexport const { ${named} } = entry\n${itself}`,
  )
  writeFileSync(`${output}.d.mts`, `export * from ${from}${itself && `import entry from ${from}${itself}`}`)
}

if (withTypes) {
  rmSync(declarations, { recursive: true, force: true })
  const tsc = join(root, 'node_modules/typescript/bin/tsc')
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json'], { cwd: root, stdio: 'inherit' })
}

for (const name of readdirSync(join(root, 'packages'))) {
  const directory = join(root, 'packages', name)
  const dist = join(directory, 'dist')
  if (!existsSync(join(directory, 'src/index.ts'))) continue
  if (withTypes) {
    rmSync(dist, { recursive: true, force: true })
    cpSync(join(declarations, name, 'src'), dist, { recursive: true })
  }
  const entries = [...entriesOf(directory), ...(PROGRAMS[name] ?? [])]
  await Promise.all(entries.map((entry) => buildEntry(directory, entry)))
  writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n')
}

await buildInspectorPage()
if (withTypes) assembleRootPackage(root)
