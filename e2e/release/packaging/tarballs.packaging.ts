import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, inject, test } from 'vitest'
import { repository, run } from './commands.ts'

const folder = inject('tarballs')
const e2e = join(repository, 'e2e')

test('every package is packed, and the root one', () => {
  expect(readdirSync(folder)).toHaveLength(readdirSync(join(repository, 'packages')).length + 1)
})

describe.each(readdirSync(folder))('%s', (name) => {
  const tarball = join(folder, name)

  test('holds a README and the licence, and no tests', async () => {
    const files = (await run(folder, 'tar', '-tzf', tarball)).split('\n')
    expect(files).toEqual(expect.arrayContaining(['package/README.md', 'package/LICENSE']))
    expect(files.filter((file) => /\.test\.|\/testing\/|\/fixtures\//.test(file))).toEqual([])
  })

  test('passes publint', async () => {
    expect(await run(e2e, 'npx', 'publint', 'run', '--strict', '--level', 'warning', tarball)).toContain(
      'All good',
    )
  })

  test('passes are-the-types-wrong', async () => {
    // Vitest itself cannot be required, so its fixture is an ES module only.
    const esmOnly = ['--exclude-entrypoints', 'vitest', 'mock-broker/vitest']
    expect(await run(e2e, 'npx', 'attw', tarball, ...esmOnly)).toContain('No problems found')
  })
})
