// A relay on loopback that delays each direction by half a round trip. It does not limit bandwidth.
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'

export interface LinkSetting {
  targetPort?: number
  roundTripMs?: number
}

const READ_BYTES = 256 * 1024
const setting: Required<LinkSetting> = { targetPort: 0, roundTripMs: 0 }
/** The relay shares the cores with what it measures, so it reads the broker into memory that it uses again. */
const spares: Buffer[] = []

/** Returns a function that runs each action half a round trip later, in order. */
function delayLine(): (action: () => void) => void {
  const line: { dueAt: number; action(): void }[] = []
  const release = (): void => {
    while (line[0] !== undefined && line[0].dueAt <= performance.now()) line.shift()?.action()
    if (line[0] !== undefined) setTimeout(release, line[0].dueAt - performance.now())
  }
  return (action) => {
    if (line.push({ dueAt: performance.now() + setting.roundTripMs / 2, action }) === 1) release()
  }
}

function relay(client: Socket): void {
  const [outward, back] = [delayLine(), delayLine()]
  const broker = connect({
    host: '127.0.0.1',
    port: setting.targetPort,
    noDelay: true,
    onread: {
      buffer: () => spares.pop() ?? Buffer.allocUnsafeSlow(READ_BYTES),
      callback(byteCount, memory): boolean {
        back(() => client.write(memory.subarray(0, byteCount), () => spares.push(memory as Buffer)))
        return true
      },
    },
  })
  client.on('data', (chunk) => outward(() => broker.write(chunk)))
  client.on('error', () => undefined).on('close', () => outward(() => broker.end()))
  broker.on('error', () => undefined).on('close', () => back(() => client.end()))
}

const server = createServer({ noDelay: true }, relay)
const report = (): void => void process.send?.((server.address() as AddressInfo).port)
server.listen(0, '127.0.0.1', report)
process.on('message', (change: LinkSetting) => {
  Object.assign(setting, change)
  report()
})
process.on('disconnect', () => process.exit())
