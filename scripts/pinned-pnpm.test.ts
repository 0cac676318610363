// Without a version, npx takes the newest pnpm. That one must then fetch the pinned one, and cannot verify it on a
// registry mirror that serves no signatures.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from './build/layout.ts'

const read = (path) => readFileSync(join(ROOT, path), 'utf8')
const { packageManager } = JSON.parse(read('package.json'))

function filesIn(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    if (/^(node_modules|dist|\.git|\.cache)$/.test(entry.name)) return []
    return entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)]
  })
}

test('every command that fetches pnpm names the version in packageManager', () => {
  expect(packageManager).toMatch(/^pnpm@\d+\.\d+\.\d+$/)
  const commands = filesIn('.')
    .filter((path) => /\.md$|^\.(ci|github)/.test(path) && path !== 'CHANGELOG.md')
    .flatMap((path) =>
      [...read(path).matchAll(/(?<=npx\s+(?:-y\s+|--yes\s+)?)pnpm[@\w.]*\w|pnpm@[\w.]*\w/g)].map(
        ([pnpm]) => ({ path, pnpm }),
      ),
    )
  expect(commands.map(({ path }) => path)).toEqual(expect.arrayContaining(['README.md', join('.ci', 'run')]))
  expect(commands.filter(({ pnpm }) => pnpm !== packageManager)).toEqual([])
})
