import { setTimeout as sleep } from 'node:timers/promises'
import type { Client } from '@tidemark/client'
import type { Entry } from './ledger.ts'
import { recordFor } from './workload.ts'

const TICK_MS = 50

/** Two idempotent producers at a steady rate. Each key belongs to one of them. */
export class Load {
  readonly receipts = new Map<number, Entry>()
  readonly failures: Error[] = []
  sent = 0
  retries = 0

  async run(client: Client, recordsPerSecond: () => number, wanted: () => boolean): Promise<void> {
    const even = client.producer({ lingerMs: 250, deliveryTimeoutMs: 120_000 })
    const odd = client.producer({ lingerMs: 250, deliveryTimeoutMs: 120_000, compression: 'gzip' })
    let due = 0
    let lastMs = performance.now()
    while (wanted()) {
      const nowMs = performance.now()
      due += ((nowMs - lastMs) * recordsPerSecond()) / 1000
      lastMs = nowMs
      for (; this.sent < due; this.sent++) {
        const id = this.sent
        ;(id % 2 === 0 ? even : odd).send(recordFor(id)).then(
          ({ partition, offset }) => this.receipts.set(id, { id, partition, offset: Number(offset) }),
          (error: Error) => this.failures.push(error),
        )
      }
      await sleep(TICK_MS)
    }
    await Promise.all([even.flush(), odd.flush()])
    this.retries = even.metrics().retries + odd.metrics().retries
  }
}
