// `pnpm fuzz [factor]`: the seeded mutation and property tests, with their runs multiplied (by 20 unless given).
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
const [factor = process.env.TIDEMARK_FUZZ ?? '20'] = process.argv.slice(2)
if (!/^[1-9]\d*$/.test(factor)) throw new Error(`The factor must be a positive whole number, not "${factor}"`)

const folders = [
  ...readdirSync(join(root, 'packages')).map((name) => `packages/${name}/src`),
  'e2e/reliability/limits',
]
const files = folders
  .flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => `${folder}/${file}`),
  )
  .filter((file) => file.endsWith('.test.ts') && /FUZZ_FACTOR/.test(readFileSync(join(root, file), 'utf8')))

const vitest = join(root, 'node_modules/vitest/vitest.mjs')
const { status } = spawnSync(process.execPath, [vitest, 'run', '--testTimeout=3600000', ...files], {
  cwd: root,
  stdio: 'inherit',
  env: { ...process.env, TIDEMARK_FUZZ: factor },
})
process.exitCode = status ?? 1
