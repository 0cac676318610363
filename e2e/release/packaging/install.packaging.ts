import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest'
import { repository, run } from './commands.ts'

const template = fileURLToPath(new URL('user-project', import.meta.url))
const tarballs = readdirSync(inject('tarballs')).map((name) => join(inject('tarballs'), name))
const isRoot = (tarball) => /tidemark-\d[^/]*\.tgz$/.test(tarball)
const ALL_CODECS = 'none,gzip,snappy,lz4,zstd\n'

describe.each([
  { source: 'the root tarball', packages: tarballs.filter(isRoot), prefix: 'tidemark/' },
  {
    source: 'the scoped tarballs',
    packages: tarballs.filter((tarball) => !isRoot(tarball)),
    prefix: '@tidemark/',
  },
  {
    source: 'a git URL of the last commit',
    packages: [`git+${pathToFileURL(repository)}`],
    prefix: 'tidemark/',
  },
])('installed with npm from $source', ({ packages, prefix }) => {
  const project = mkdtempSync(join(tmpdir(), 'tidemark-user-'))
  const npx = (...args) => run(project, 'npx', '--no', '--', ...args)
  afterAll(() => rmSync(project, { recursive: true }))

  beforeAll(async () => {
    writeFileSync(join(project, 'package.json'), '{ "private": true }')
    for (const file of readdirSync(template)) {
      writeFileSync(
        join(project, file),
        readFileSync(join(template, file), 'utf8').replaceAll("'tidemark/", `'${prefix}`),
      )
    }
    const tools = ['jest@30', 'vitest@4', '@types/node@20']
    await run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages, ...tools)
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
