import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { createClient } from '@tidemark/client'
import { startMockCluster } from '@tidemark/mock-broker'
import { expect, onTestFinished } from 'vitest'
import { run } from './commands.ts'

const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'] as const
/** Large enough to be compressed in the thread pool. */
const VALUE = Array.from({ length: 20_000 }, (_, index) => `order ${index % 977} is paid`).join()

/** Checks `user-project/service.mjs`, in a project that has avsc and neither protobufjs nor ajv. */
export async function expectService(
  serve: (brokers: string, registryUrl: string) => Promise<unknown>,
): Promise<void> {
  const topics = [...CODECS.flatMap((codec) => [`in-${codec}`, `out-${codec}`]), 'typed']
  await using cluster = await startMockCluster({
    topics: Object.fromEntries(topics.map((name) => [name, 1])),
  })
  await using client = createClient({ brokers: cluster.brokers })
  for (const compression of CODECS)
    await client.producer({ compression }).send({ topic: `in-${compression}`, value: VALUE })
  const registry = createServer((_, response) => response.end('{ "id": 7 }')).listen(0, '127.0.0.1')
  onTestFinished(() => void registry.close())
  await once(registry, 'listening')

  const { port } = registry.address() as AddressInfo
  expect(await serve(cluster.brokers.join(), `http://127.0.0.1:${port}`)).toEqual([
    expect.stringMatching(/^MISSING_DEPENDENCY: .*npm install protobufjs$/),
    expect.stringMatching(/^MISSING_DEPENDENCY: .*npm install ajv$/),
  ])
  for (const codec of CODECS)
    expect(
      cluster.records(`out-${codec}`).map(({ value }) => String(value) === VALUE),
      codec,
    ).toEqual([true])
  expect(cluster.records('typed').map(({ value }) => value?.toString('hex'))).toEqual([
    '920102',
    '00000000072a',
  ])
}

/** The same for a command that runs `service-main.mjs`. It must exit by itself, and print no warning. */
export function expectServiceCommand(cwd: string, command: string, ...args: string[]): Promise<void> {
  return expectService(async (...addresses) => {
    const printed = await run(cwd, command, ...args, ...addresses)
    expect(printed).toMatch(/^\[.*\]\n$/)
    return JSON.parse(printed)
  })
}
