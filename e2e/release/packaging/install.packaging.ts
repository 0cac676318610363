import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { repository, run } from './commands.ts'
import { newProject, tarball } from './new-project.ts'

const ALL_CODECS = 'none,gzip,snappy,lz4,zstd\n'
const scoped = readdirSync(join(repository, 'packages')).map((name) => tarball(`tidemark-${name}`))

describe.each([
  { source: 'the root tarball', packages: [tarball('tidemark')], prefix: 'tidemark/' },
  { source: 'the scoped tarballs', packages: scoped, prefix: '@tidemark/' },
  {
    source: 'a git URL of the last commit',
    packages: [`git+${pathToFileURL(repository)}`],
    prefix: 'tidemark/',
  },
])('installed with npm from $source', ({ packages, prefix }) => {
  let project: string
  const npx = (...args) => run(project, 'npx', '--no', '--', ...args)

  beforeAll(async () => {
    project = await newProject([...packages, 'jest@30', 'vitest@4', '@types/node@20'], prefix)
  })

  test('the demo runs', async () => {
    expect(await npx('tidemark', 'demo')).toMatch(/lost\D+0\b/i)
  })

  test.each(['imported.mjs', 'required.cjs'])('%s runs and exits', async (file) => {
    expect(await run(project, process.execPath, file)).toBe(ALL_CODECS)
  })

  test('Jest passes', async () => {
    expect(await npx('jest', '--detectOpenHandles', 'jest.spec.cjs')).toMatch(/Tests: +1 passed, 1 total/)
  })

  test('Vitest passes', async () => {
    expect(await npx('vitest', 'run', 'vitest.spec.mjs')).toMatch(/Tests +1 passed/)
  })

  test('the types compile, declaration files included', async () => {
    const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node']
    expect(await run(project, join(repository, 'node_modules/.bin/tsc'), ...flags, 'typed.cts')).toBe('')
  })
})
