import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, inject, test } from 'vitest'
import { repository, run } from './commands.ts'
import { tarball as tarballOf } from './new-project.ts'

const folder = inject('tarballs')
const e2e = join(repository, 'e2e')

test('every package is packed, and so are the root one and the drop-in under the name kafkajs', () => {
  expect(readdirSync(folder)).toHaveLength(readdirSync(join(repository, 'packages')).length + 2)
})

test('the root tarball holds the manual, the examples, the changelog and the security policy', async () => {
  const wanted = ['docs/deploying.md', 'examples/queue.ts', 'CHANGELOG.md', 'SECURITY.md']
  const files = (await run(folder, 'tar', '-tzf', tarballOf('tidemark'))).split('\n')
  expect(files).toEqual(expect.arrayContaining(wanted.map((path) => `package/${path}`)))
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
    // The bundled declarations of this internal package lose the `type` of its `export type *` lines.
    const internal = name.startsWith('tidemark-shared') ? ['--ignore-rules', 'named-exports'] : []
    expect(await run(e2e, 'npx', 'attw', tarball, ...esmOnly, ...internal)).toContain('No problems found')
  })
})
