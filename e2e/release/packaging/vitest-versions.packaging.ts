import { expect, test } from 'vitest'
import { node24 } from '../../support/toolchains.ts'
import { run } from './commands.ts'
import { newProject, tarball } from './new-project.ts'

test.each([3, 4, 5])('npm installs Tidemark beside Vitest %i, and the fixture runs', async (major) => {
  const project = await newProject([`vitest@${major}`, tarball('tidemark')])
  // Vitest 5 does not support Node 20.
  const node = major === 5 ? await node24() : process.execPath
  const printed = await run(project, node, 'node_modules/vitest/vitest.mjs', 'run', 'vitest.spec.mjs')
  expect(printed).toContain(`RUN  v${major}.`)
  expect(printed).toMatch(/Tests +1 passed/)
})
