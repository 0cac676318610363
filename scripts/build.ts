// Builds every package into its dist folder: one CommonJS bundle an entry, and an ES module that
// re-exports it. One copy of the code serves `import` and `require`, so both give the same classes.
import { execFileSync } from 'node:child_process'
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, type Plugin } from 'esbuild'
import { buildInspectorPage } from './build-inspector-page.ts'
import { commonJsBundle, entryOptions, exportsOf } from './bundle.ts'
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
  const source = join(directory, 'src', `${entry}.ts`)
  const output = join(directory, 'dist', entry)
  if (importOnly) {
    await build({
      ...entryOptions(source),
      format: 'esm',
      outfile: `${output}.mjs`,
      plugins: [mainEntryStaysAnImport],
    })
    if (withTypes) renameSync(`${output}.d.ts`, `${output}.d.mts`)
    return
  }
  writeFileSync(`${output}.js`, await commonJsBundle(source))
  const named = (await exportsOf(source)).join(', ')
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
  mkdirSync(dist, { recursive: true })
  const entries = [...entriesOf(directory), ...(PROGRAMS[name] ?? [])]
  await Promise.all(entries.map((entry) => buildEntry(directory, entry)))
  writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n')
}

await buildInspectorPage()
if (withTypes) assembleRootPackage(root)
