import { randomInt } from 'node:crypto'
import { createServer } from 'node:net'

const handedOut = new Set<number>()

/**
 * A free loopback port below the ephemeral range. Seconds pass before the JVM binds it, and it must be free
 * again after a restart, so it cannot be one that the kernel may give to another socket meanwhile.
 */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(12_000, 32_000)
    if (handedOut.has(port)) continue
    handedOut.add(port)
    const isFree = await new Promise<boolean>((resolve) => {
      const server = createServer().once('error', () => resolve(false))
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)))
    })
    if (isFree) return port
  }
  throw new Error('Found no free port on 127.0.0.1')
}
