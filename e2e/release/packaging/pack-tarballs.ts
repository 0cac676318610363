import { mkdtempSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { repository, run } from './commands.ts'

declare module 'vitest' {
  interface ProvidedContext {
    scratch: string
    tarballs: string
  }
}

export default async function packTarballs(project: TestProject): Promise<() => Promise<void>> {
  const scratch = mkdtempSync(join(tmpdir(), 'tidemark-packaging-'))
  const tarballs = join(scratch, 'tarballs')
  await run(repository, process.execPath, '--import', 'tsx', 'scripts/pack.ts', tarballs)
  project.provide('scratch', scratch)
  project.provide('tarballs', tarballs)
  return () => rm(scratch, { recursive: true })
}
