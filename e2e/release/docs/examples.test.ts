// Compiles every ```ts block of the manual against the built packages, and runs it on a new mock.
// A block fenced as ```ts no-run needs an outside service, so it is only compiled.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { transformSync } from 'esbuild'
import { beforeAll, describe, expect, test } from 'vitest'
import { repository, run } from '../packaging/commands.ts'
import { pages } from './pages.ts'

const folder = join(repository, 'e2e/.cache/doc-examples')

const examples = pages.flatMap(({ path, text }) =>
  [...text.matchAll(/^```ts( no-run)?\n(.*?)^```$/gms)].map(({ 1: noRun, 2: code, index }) => {
    const line = text.slice(0, index).split('\n').length
    const name = `${path.replace(/\W/g, '-')}-${line}`
    return { place: `${path}:${line}`, name, code, runs: noRun === undefined }
  }),
)

describe('the examples in the manual', () => {
  beforeAll(() => {
    rmSync(folder, { recursive: true, force: true })
    mkdirSync(folder, { recursive: true })
    for (const { name, code } of examples) writeFileSync(join(folder, `${name}.mts`), code)
  })

  test('compile', async () => {
    const compilerOptions = {
      module: 'nodenext',
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      types: ['node'],
    }
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }))
    expect(readdirSync(folder).length).toBeGreaterThan(20)
    expect(await run(repository, process.execPath, 'node_modules/typescript/bin/tsc', '-p', folder)).toBe('')
  })

  test.each(examples.filter(({ runs }) => runs))('$place runs to its end', async ({ name, code }) => {
    await using cluster = await startMockCluster({ logger: silentLogger })
    const cwd = join(folder, name)
    mkdirSync(cwd)
    writeFileSync(join(cwd, '.env'), `BROKERS=${cluster.brokers}`)
    const program = transformSync(code, { loader: 'ts', target: 'node20' }).code
    const node = (...args) => run(cwd, process.execPath, '--env-file=.env', ...args)

    if (/from '(vitest|@?tidemark\/mock-broker\/vitest)'/.test(code)) {
      writeFileSync(join(cwd, 'example.test.mjs'), program)
      writeFileSync(join(cwd, 'vitest.config.mjs'), 'export default { test: { testTimeout: 30_000 } }')
      expect(await node(join(repository, 'node_modules/vitest/vitest.mjs'), 'run')).toMatch(
        /Tests +\d+ passed/,
      )
    } else {
      writeFileSync(join(cwd, 'example.mjs'), `${program}console.log('The end.')`)
      expect(await node('example.mjs')).toContain('The end.')
    }
  })
})
