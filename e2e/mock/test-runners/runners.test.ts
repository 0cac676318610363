// Runs each test runner for real, on the built packages.

import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test, vi } from 'vitest'
import { temporaryFolder } from '../../../packages/shared/src/testing/temporary-folder.ts'

vi.setConfig({ testTimeout: 200_000 })

const here = dirname(fileURLToPath(import.meta.url))
const SCENARIOS = 6
const binOf = (name, file) =>
  join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), file)
const jest = [binOf('jest', 'bin/jest.js'), '--json', '--no-cache']
const vitest = [binOf('vitest', 'vitest.mjs'), 'run', '--reporter=json']

/** A runner that an open handle keeps alive is killed, and then has no exit code. */
async function run(folder, args) {
  const workerFolder = temporaryFolder()
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('VITEST'))
  const env = { ...Object.fromEntries(inherited), WORKER_FOLDER: workerFolder, NO_COLOR: '1' }
  const result = await new Promise((resolve) => {
    const options = { cwd: join(here, folder), env, timeout: 180_000, killSignal: 'SIGKILL' }
    const child = execFile(process.execPath, args, options, (_error, stdout, stderr) =>
      resolve({ exitCode: child.exitCode, stdout, stderr }),
    )
  })
  return { ...result, workers: readdirSync(workerFolder).length }
}

/** Jest and Vitest write the same report. */
function outcomeOf({ stdout, stderr }) {
  expect(stdout, stderr).toMatch(/^\{/)
  const { testResults, numPassedTests, openHandles = [] } = JSON.parse(stdout)
  const failures = testResults.flatMap(({ assertionResults, message }) => {
    const failed = assertionResults.filter(({ status }) => status !== 'passed')
    if (failed.length === 0 && message) return [message]
    return failed.map(({ title, failureMessages }) => `${title}: ${failureMessages}`)
  })
  return { passed: numPassedTests, failures, openHandles }
}

test('F22: Vitest workers run the mock, its fixture and the guide, with and without fake timers', async () => {
  const result = await run('vitest', [...vitest, '--maxWorkers=4'])
  expect(outcomeOf(result)).toMatchObject({
    passed: 3 * SCENARIOS + 9,
    failures: [expect.stringMatching(/^must fail on a finding: .*orders-0 in group "billing"/s)],
  })
  expect(result).toMatchObject({ exitCode: 1, workers: 3 })
  expect(result.stderr).not.toMatch(/Unhandled|timed out|Timeout terminating/)
})

test('F22: Jest workers run the mock, with and without fake timers', async () => {
  const result = await run('jest', [...jest, '--maxWorkers=4'])
  expect(outcomeOf(result)).toMatchObject({ passed: 3 * SCENARIOS + 1, failures: [] })
  expect(result.exitCode).toBe(0)
  expect(result.workers).toBeGreaterThan(1)
  expect(result.stderr).not.toMatch(/failed to exit|did not exit|torn down/)
})

test.each([
  { enableGlobally: true, now: 0 },
  { enableGlobally: true, legacyFakeTimers: true },
])('Jest finds no open handle with the fake timers %o', async (fakeTimers) => {
  const config = JSON.parse(readFileSync(join(here, 'jest/jest.config.json'), 'utf8'))
  const result = await run('jest', [
    ...jest,
    `--config=${JSON.stringify({ ...config, rootDir: join(here, 'jest'), fakeTimers })}`,
    '--detectOpenHandles',
    'as-configured',
  ])
  expect(outcomeOf(result)).toEqual({ passed: SCENARIOS, failures: [], openHandles: [] })
  expect(result.exitCode).toBe(0)
})

test('F22: node:test processes run the mock and end by themselves, with and without mock timers', async () => {
  const files = readdirSync(join(here, 'node-test')).filter((name) => name.endsWith('.spec.mjs'))
  const result = await run('node-test', ['--test', '--test-concurrency=4', '--test-reporter=tap', ...files])
  expect(result.stdout).toContain(`# pass ${2 * SCENARIOS + 1}\n# fail 0\n# cancelled 0\n`)
  expect(result).toMatchObject({ exitCode: 0, workers: 2 })
})

test('every example in the testing guide is one that ran', () => {
  const specs = readdirSync(here, { recursive: true }).filter((name) =>
    /^[\w-]+.[\w-]+\.spec\.\w+$/.test(name),
  )
  const ran = specs.map((name) => readFileSync(join(here, name), 'utf8'))
  const guide = readFileSync(join(here, '../../../docs/testing.md'), 'utf8')
  const examples = [...guide.matchAll(/^```(?:ts|js) no-run\n(.*?)^```$/gms)].map(([, code]) => code)
  expect(examples).toHaveLength(8)
  for (const code of examples) {
    const [imports] = /^(import .*\n)*/.exec(code)
    const rest = code.slice(imports.length).trim()
    expect(
      ran.some((spec) => spec.startsWith(imports) && spec.includes(rest)),
      code,
    ).toBe(true)
  }
})
