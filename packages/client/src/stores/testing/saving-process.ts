// Saves ever higher offsets to a file store, printing each once it is durable, until it is killed.
import { writeSync } from 'node:fs'
import { fileOffsetStore } from '../file-store.ts'
import { orders, storeContext } from './store-context.ts'

async function saveUntilKilled(directory: string): Promise<void> {
  const open = await fileOffsetStore({ directory, instanceId: 'a' }).open(storeContext())
  const [stored] = await open.load([orders(0)])
  for (let offset = (stored?.nextOffset ?? 0n) + 1n; ; offset++) {
    await open.save([orders(0, offset), orders(1, offset)])
    writeSync(1, `${offset}\n`)
  }
}

void saveUntilKilled(process.argv[2] as string)
