import { join } from 'node:path'
import { startMockCluster } from '@tidemark/mock-broker'
import { beforeAll, describe, expect, test } from 'vitest'
import { run } from './commands.ts'
import { expectServiceCommand } from './expect-service.ts'
import { newProject, tarball } from './new-project.ts'

let project: string
beforeAll(async () => {
  project = await newProject([
    tarball('tidemark'),
    tarball('kafkajs-drop-in'),
    'avsc@5',
    'bun@1.5',
    'deno@2.9',
  ])
})

describe.each([
  // Bun would otherwise fetch a missing optional library.
  { runtime: 'bun', flags: ['run', '--no-install'] },
  { runtime: 'deno', flags: ['run', '--allow-all'] },
])('on $runtime', ({ runtime, flags }) => {
  const command = () => join(project, 'node_modules/.bin', runtime)

  test('a service reads and writes every codec, and names a missing library', () =>
    expectServiceCommand(project, command(), ...flags, 'service-main.mjs'))

  test.each(['imported.mjs', 'required.cjs'])('%s runs the client and the mock, and exits', async (file) => {
    expect(await run(project, command(), ...flags, file)).toBe('none,gzip,snappy,lz4,zstd\n')
  })

  test('the drop-in reads and writes every codec', async () => {
    await using cluster = await startMockCluster({ topics: { orders: 1 } })
    expect(await run(project, command(), ...flags, 'drop-in.mjs', cluster.brokers.join())).toBe(
      'GZIP,Snappy,LZ4,ZSTD\n',
    )
  })
})
