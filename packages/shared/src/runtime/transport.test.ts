import fc from 'fast-check'
import { describe, expect, it, onTestFinished } from 'vitest'
import { FUZZ_FACTOR } from '../testing/fuzzing.ts'
import { systemClock } from './clock.ts'
import { FrameAssembler } from './frame-assembler.ts'
import { MemoryNetwork } from './memory-network.ts'
import { seededRandom } from './random.ts'
import { tcpTransport } from './tcp-transport.ts'

const loopback = { host: '127.0.0.1', port: 0 }
const limits = { maxFrameBytes: 4 << 20 }

function framed(payload) {
  const size = Buffer.alloc(4)
  size.writeInt32BE(payload.length)
  return [size, Buffer.from(payload)]
}

it('assembles the same frames however the stream is cut', () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 30 }), (payloads, step) => {
      const frames = []
      const assembler = new FrameAssembler(100, (frame) => frames.push(frame))
      const stream = Buffer.concat(payloads.flatMap(framed))
      for (let at = 0; at < stream.length; at += step)
        expect(assembler.push(stream.subarray(at, at + step))).toBeNull()
      expect(frames).toEqual(payloads.map((payload) => Buffer.from(payload)))
    }),
    { seed: 1, numRuns: 100 * FUZZ_FACTOR },
  )
})

const jitter = seededRandom(1)
describe.each([
  ['TCP', tcpTransport],
  ['memory', new MemoryNetwork(systemClock, () => jitter.next() * 3)],
])('the %s transport', (_, transport) => {
  async function connectTo(onFrame) {
    const listener = await transport.listen(loopback, limits, (channel) => ({
      onFrame: (frame) => onFrame(frame, channel),
      onClose: () => undefined,
    }))
    onTestFinished(() => listener.close())
    const frames = []
    const events = { onFrame: (frame) => frames.push(frame) }
    const closed = new Promise((resolve) => {
      events.onClose = resolve
    })
    return { listener, frames, closed, channel: await transport.connect(listener.address, limits, events) }
  }

  it('carries small and large frames in order, in memory that stays theirs', async () => {
    const { channel, frames } = await connectTo((frame, server) => server.write(framed(frame)))
    const payloads = [0, 5, 70_000, 3, 3_000_000, 4097, 9].map((size, n) => Buffer.alloc(size, `frame ${n}`))
    for (const payload of payloads) channel.write(framed(payload))
    await expect.poll(() => frames.length, { timeout: 30_000 }).toBe(payloads.length)
    expect(frames.map((frame, n) => frame.equals(payloads[n]))).toEqual(payloads.map(() => true))
  })

  it.each([
    ['HTTP/1.1 400 Bad Request', 'speaks HTTP'],
    ['\x15\x03\x03\x00', 'speaks TLS'],
    ['\x01\x00\x00\x00', 'a frame of 16777216 bytes'],
  ])('closes on %j and names the cause', async (reply, cause) => {
    const { channel, closed } = await connectTo((_frame, server) => server.write([Buffer.from(reply)]))
    channel.write(framed('hello'))
    expect((await closed).message).toContain(cause)
  })

  it('closes accepted connections with the listener, and then refuses', async () => {
    const { listener, closed } = await connectTo(() => undefined)
    await listener.close()
    await closed
    await expect(transport.connect(listener.address, limits, {})).rejects.toMatchObject({
      code: 'ECONNREFUSED',
    })
  })

  it('abandons an attempt whose signal aborts', async () => {
    const { listener } = await connectTo(() => undefined)
    const attempt = transport.connect(listener.address, { ...limits, signal: AbortSignal.abort() }, {})
    await expect(attempt).rejects.toMatchObject({ code: 'ABORTED' })
  })
})
