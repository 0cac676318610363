// Which source folder may import which.
import { posix } from 'node:path'

/** The Tidemark packages that each package may import. */
const PACKAGES: Record<string, readonly string[]> = {
  shared: [],
  client: ['shared'],
  'mock-broker': ['shared'],
  conformance: ['shared'],
  kafkajs: ['client', 'shared'],
  cli: ['client', 'conformance', 'mock-broker', 'shared'],
}

/**
 * A package's folders from the top layer down; `.` is the files directly in `src`. A folder may
 * import from its own layer and those below.
 */
const LAYERS: Record<string, readonly (readonly string[])[]> = {
  client: [
    ['.'],
    ['consumer', 'admin', 'retry', 'routing', 'transaction'],
    ['producer'],
    ['cluster'],
    ['network', 'serde', 'stores', 'telemetry'],
    ['libraries', 'async'],
  ],
  'mock-broker': [
    ['.', 'control', 'inspect', 'snapshot'],
    ['server'],
    ['faults', 'handlers'],
    ['coordinator', 'transaction'],
    ['cluster'],
    ['log'],
  ],
}

/** Why `file` (relative to `packages/`) may not import `specifier`, or null if it may. */
export function importProblem(file: string, specifier: string): string | null {
  const [name = ''] = file.split('/')
  const sibling = /^@tidemark\/([^/]+)/.exec(specifier)?.[1]
  if (sibling !== undefined)
    return PACKAGES[name]?.includes(sibling) ? null : `${name} may not import ${sibling}`
  if (!specifier.startsWith('.')) return null

  const target = posix.join(posix.dirname(file), specifier)
  if (!target.startsWith(`${name}/`)) return 'a relative import leaves its package'
  if (target.includes('/testing/')) return 'source imports test support'
  const layers = LAYERS[name]
  if (layers === undefined) return null
  const folders = [folderOf(file), folderOf(target)]
  const [from = -1, to = -1] = folders.map((folder) => layers.findIndex((layer) => layer.includes(folder)))
  if (from < 0 || to < 0) return `${folders[from < 0 ? 0 : 1]} has no layer in scripts/import-rules.ts`
  return to < from ? `${folders[0]} may not import ${folders[1]}, which is above it` : null
}

function folderOf(file: string): string {
  const [, , folder = '.', ...rest] = file.split('/')
  return rest.length === 0 ? '.' : folder
}
