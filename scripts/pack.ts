// Packs every built package, and the root one, into a folder. Usage: pack.ts FOLDER
import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const destination = resolve(process.argv[2] ?? 'tarballs')
const folders = [root, ...readdirSync(join(root, 'packages')).map((name) => join(root, 'packages', name))]

for (const cwd of folders) {
  // pnpm, unlike npm, turns `workspace:*` into a version and adds the workspace's licence.
  execFileSync('pnpm', ['pack', '--config.ignore-scripts=true', '--pack-destination', destination], { cwd })
}
console.log(readdirSync(destination).join('\n'))
