// These two requests are written out in bytes so that starting Kafka never depends on the codecs under test.
import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'

const READY_TIMEOUT_MS = 240_000

/** The reply's body, or null if the broker does not answer. */
function ask(address: string, apiKey: number, version: number, body: number[]): Promise<Buffer | null> {
  const request = Buffer.from([0, 0, 0, 10 + body.length, 0, apiKey, 0, version, 0, 0, 0, 1, 0, 0, ...body])
  const { hostname, port } = new URL(`kafka://${address}`)
  return new Promise((resolve) => {
    let reply = Buffer.alloc(0)
    const socket = connect({ host: hostname, port: Number(port), timeout: 5000 }, () => socket.write(request))
    socket.on('data', (chunk) => {
      reply = Buffer.concat([reply, chunk])
      if (reply.length < 4 || reply.length < 4 + reply.readInt32BE(0)) return
      resolve(reply.subarray(8))
      socket.destroy()
    })
    socket.on('timeout', () => socket.destroy())
    socket.on('error', () => {})
    socket.on('close', () => resolve(null))
  })
}

/** Whether the broker answers Metadata and lists at least `count` brokers. */
export async function seesBrokers(address: string, count: number): Promise<boolean> {
  const reply = await ask(address, 3, 1, [0, 0, 0, 0])
  return reply !== null && reply.readInt32BE(0) >= count
}

/** Whether both kinds of coordinator can be found. Asking is what makes Kafka create their topics. */
export async function hasCoordinators(address: string): Promise<boolean> {
  const replies = await Promise.all([0, 1].map((keyType) => ask(address, 10, 1, [0, 1, 0x78, keyType])))
  return replies.every((reply) => reply?.readInt16BE(4) === 0)
}

export async function waitUntil(what: string, isDone: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + READY_TIMEOUT_MS
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error(`Waited ${READY_TIMEOUT_MS} ms for ${what}`)
    await sleep(100)
  }
}
