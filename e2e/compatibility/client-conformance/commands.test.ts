import { fileURLToPath } from 'node:url'
import { runClientConformance } from '@tidemark/conformance'
import type { MockCluster } from '@tidemark/mock-broker'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { PROJECT, startQuietMock } from './testing/set-up.ts'

const RELAY = fileURLToPath(new URL('./testing/relay-adapter.mjs', import.meta.url))

let cluster: MockCluster
beforeAll(async () => {
  cluster = await startQuietMock()
})
afterAll(() => cluster.close())

const run = (command, id = 'F4') =>
  runClientConformance({ command }, { brokers: cluster.brokers, directory: PROJECT, only: [id] })

test.concurrent.for([
  ['sound', 'CLIENT-13', { status: 'passed' }],
  ['large', 'F16', { status: 'failed', reason: 'the resident megabytes with compression none' }],
  ['busy', 'F21', { status: 'failed', reason: 'the wake-ups a second' }],
  ['elsewhere', 'F16', { status: 'skipped', reason: expect.stringContaining("in the adapter's process") }],
  ['elsewhere', 'F21', { status: 'skipped', reason: expect.stringContaining("in the adapter's process") }],
])(
  'a client in a child process that is %s, in %s',
  { timeout: 300_000 },
  async ([flaw, id, outcome], { expect }) => {
    expect((await run([process.execPath, RELAY, flaw], id)).results).toMatchObject([outcome])
  },
)

test.for([
  ['echo Starting up; cat', 'a line of its standard output is not a JSON object: Starting up'],
  [`echo '{"type":"result","id":"1"}'; cat`, 'has no valid "id"'],
  [`read call; echo '{"type":"result","id":1}'; cat`, 'must have a value with "name" and "features"'],
  ['echo no licence >&2; exit 7', 'its process ended with status 7. no licence'],
  [['no-such-program'], 'ENOENT'],
  [[], 'command'],
])('the command %j is one error that names the cause', async ([command, message]) => {
  await expect(run(command)).rejects.toThrow(message)
})
