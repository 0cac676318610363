import { once } from 'node:events'
import { createServer } from 'node:net'
import { systemRuntime } from '@tidemark/shared'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Trace } from '../run/trace.ts'
import { Connection } from './connection.ts'

test('gives up on a broker that never ends the TLS handshake', async () => {
  const server = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1')
  onTestFinished(() => {
    vi.restoreAllMocks()
    server.close()
  })
  await once(server, 'listening')
  const setTimer = vi.spyOn(systemRuntime.clock, 'setTimer')
  const opening = Connection.open(
    { host: '127.0.0.1', port: server.address().port },
    { tls: {}, trace: new Trace(), signal: new AbortController().signal },
  )
  await once(server, 'connection')
  const [, expire] = setTimer.mock.calls.find(([delayMs]) => delayMs === 15_000)
  expire()
  await expect(opening).rejects.toThrow('no answer in 15000 ms')
})
