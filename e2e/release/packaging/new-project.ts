import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { inject } from 'vitest'
import { repository, run } from './commands.ts'

const template = fileURLToPath(new URL('user-project', import.meta.url))
const { version } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'))

export function tarball(name: string): string {
  return join(inject('tarballs'), `${name}-${version}.tgz`)
}

/** An empty folder with no `node_modules` above it. It is deleted after the run. */
export function newFolder(): string {
  return mkdtempSync(join(inject('scratch'), 'folder-'))
}

/** A copy of `user-project` with `packages` installed by npm. Its programs import from `prefix`. */
export async function newProject(packages: string[], prefix = 'tidemark/'): Promise<string> {
  const project = newFolder()
  writeFileSync(join(project, 'package.json'), '{ "private": true }')
  for (const entry of readdirSync(template, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue
    const folder = entry.parentPath.replace(template, project)
    const text = readFileSync(join(entry.parentPath, entry.name), 'utf8')
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, entry.name), text.replaceAll("'tidemark/", `'${prefix}`))
  }
  await run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages)
  return project
}
