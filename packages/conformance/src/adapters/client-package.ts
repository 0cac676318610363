import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

/** Loads a client from the project in the working directory, else as a peer of this package, else from `lastResort`. */
export function loadClient<Library>(
  name: string,
  lastResort?: { entry: string; manifest: string },
): { library: Library; label: string } {
  const own = createRequire(import.meta.url)
  const loaded = (library: unknown, manifest: string): { library: Library; label: string } => {
    const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }
    return { library: library as Library, label: `${name} ${version}` }
  }
  for (const require of [createRequire(join(process.cwd(), 'package.json')), own]) {
    // A package need not export its manifest, so it is looked for where Node looks for the package.
    const manifest = (require.resolve.paths(name) ?? [])
      .map((folder) => join(folder, name, 'package.json'))
      .find((path) => existsSync(path))
    if (manifest !== undefined) return loaded(require(name), manifest)
  }
  if (lastResort) return loaded(own(lastResort.entry), lastResort.manifest)
  throw new Error(`the package ${name} is not installed in ${process.cwd()}`)
}

/** Drops undefined options, which some clients would take in place of their defaults. */
export function given(options: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined))
}
