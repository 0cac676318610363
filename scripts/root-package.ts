// Assembles the root `tidemark` package from the built packages. It must stand alone, since an
// install from a git URL has no workspace, so imports between the packages become relative paths.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'

export const ROOT_PACKAGE_PARTS: readonly string[] = ['shared', 'client', 'mock-broker', 'conformance', 'cli']

const SIBLING_IMPORT = /(\b(?:require\(|import\(|from |import ))(["'])@tidemark\/([a-z-]+)\2/g

export function assembleRootPackage(root: string): void {
  const dist = join(root, 'dist')
  rmSync(dist, { recursive: true, force: true })
  for (const name of ROOT_PACKAGE_PARTS) {
    cpSync(join(root, 'packages', name, 'dist'), join(dist, name), { recursive: true })
  }

  for (const file of readdirSync(dist, { recursive: true, encoding: 'utf8' })) {
    if (!/\.m?[jt]s$/.test(file)) continue
    const path = join(dist, file)
    const entry = /\.m[jt]s$/.test(file) ? 'index.mjs' : 'index.js'
    const linked = readFileSync(path, 'utf8').replace(SIBLING_IMPORT, (_, lead, quote, name) => {
      const target = relative(dirname(path), join(dist, name, entry)).replaceAll(sep, '/')
      return `${lead}${quote}${target}${quote}`
    })
    writeFileSync(path, linked)
  }

  writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n')
  const command = "#!/usr/bin/env node\nrequire('./cli/index.js').main()\n"
  writeFileSync(join(dist, 'tidemark.js'), command, { mode: 0o755 })
}
