import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT: string = fileURLToPath(new URL('../..', import.meta.url))
export const DIST: string = join(ROOT, 'dist')
export const PACKAGES: readonly string[] = readdirSync(join(ROOT, 'packages')).filter(
  (name) => name[0] !== '.',
)

/** Whether an import names a package other than Tidemark's own and the bundler's helpers. */
export function isLibrary(specifier: string): boolean {
  return /^(?!@tidemark\/|@oxc-project\/|[a-z]:[\\/])[@a-z]/i.test(specifier)
}

/** The main file of each package, in the source or in a tree that mirrors it. */
export function mainFiles(tree: string, extension: string): Record<string, string> {
  return Object.fromEntries(PACKAGES.map((name) => [name, join(tree, name, `src/index${extension}`)]))
}

/** The client's entry points that each go with an optional library. */
export function optionalFiles(tree: string, extension: string): Record<string, string> {
  const names = ['opentelemetry', 'postgres', 'prometheus']
  return Object.fromEntries(names.map((name) => [name, join(tree, `client/src/${name}${extension}`)]))
}

export function aliasesTo(files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([name, file]) => [`@tidemark/${name}`, file]))
}
