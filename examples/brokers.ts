// What every example starts from: the cluster in BROKERS, or else a mock inside this process.
import { randomUUID } from 'node:crypto'
import { createClient } from 'tidemark/client'
import { startMockCluster } from 'tidemark/mock-broker'

const mock = process.env.BROKERS ? null : await startMockCluster()
const suffix = randomUUID().slice(0, 8)

export const brokers = process.env.BROKERS || (mock?.brokers.join(',') as string)
export const client = createClient({ brokers })

/** A name that no earlier run has used, so that an example can run twice on one cluster. */
export function fresh(name: string): string {
  return `${name}-${suffix}`
}

export async function shutDown(): Promise<void> {
  await client.close()
  await mock?.close()
}

/** `done` resolves once `tick` has been called `count` times. */
export function countdown(count: number): { tick(): void; done: Promise<void> } {
  let left = count
  let resolve: () => void
  const done = new Promise<void>((settle) => {
    resolve = settle
  })
  return { tick: () => void (--left === 0 && resolve()), done }
}
