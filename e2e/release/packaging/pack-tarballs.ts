import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { repository, run } from './commands.ts'

declare module 'vitest' {
  interface ProvidedContext {
    tarballs: string
  }
}

export default async function packTarballs(project: TestProject): Promise<() => void> {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-tarballs-'))
  await run(repository, process.execPath, '--import', 'tsx', 'scripts/pack.ts', folder)
  project.provide('tarballs', folder)
  return () => rmSync(folder, { recursive: true })
}
