// Builds everything into dist/. Usage: build.ts [--no-types], which keeps the declarations of the last full build.
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildForBundlers, buildForNode } from './build/code.ts'
import { buildDeclarations } from './build/declarations.ts'
import { buildInspectorPage } from './build/inspector-page.ts'
import { DIST, PACKAGES, ROOT } from './build/layout.ts'

const withTypes = !process.argv.includes('--no-types')
const remove = (path: string): void => rmSync(path, { recursive: true, force: true })

mkdirSync(DIST, { recursive: true })
for (const name of readdirSync(DIST)) if (withTypes || name !== 'types') remove(join(DIST, name))

// A package's exports cannot point outside its folder, so each gets a link to the one build.
for (const name of PACKAGES) {
  const link = join(ROOT, 'packages', name, 'dist')
  remove(link)
  symlinkSync(process.platform === 'win32' ? DIST : '../../dist', link, 'junction')
}

await Promise.all([
  buildForNode(),
  buildForBundlers(),
  buildInspectorPage(),
  withTypes && buildDeclarations(),
])
writeFileSync(join(DIST, 'tidemark.cjs'), "#!/usr/bin/env node\nrequire('./cli.cjs').main()\n", {
  mode: 0o755,
})
