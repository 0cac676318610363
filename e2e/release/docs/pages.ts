import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { repository } from '../packaging/commands.ts'

const inFolder = (folder: string): string[] =>
  readdirSync(join(repository, folder)).map((name) => `${folder}/${name}`)

/** Every page that a user reads, by its path in the repository. */
export const pages: { path: string; text: string }[] = [
  'README.md',
  'CHANGELOG.md',
  'SECURITY.md',
  'examples/README.md',
  ...inFolder('docs').filter((path) => path.endsWith('.md')),
  ...inFolder('packages').map((path) => `${path}/README.md`),
].map((path) => ({ path, text: readFileSync(join(repository, path), 'utf8') }))
