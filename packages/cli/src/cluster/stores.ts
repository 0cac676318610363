import type { OffsetStore } from '@tidemark/client'
import { type Command, InvalidArgumentError } from 'commander'
import { name } from '../terminal/arguments.ts'
import { UsageError } from '../terminal/exit-status.ts'

export const STORE_FORMS = 'broker, file:FOLDER or zookeeper:HOST:PORT[/CHROOT]'

export interface StoreFlags {
  store?: string
  instance?: string
}

export function storeName(text: string): string {
  if (/^(broker$|(file|zookeeper):.)/.test(text)) return text
  throw new InvalidArgumentError(`Give ${STORE_FORMS}.`)
}

export function addStoreFlags(command: Command): Command {
  return command
    .option('--store <store>', `where the offsets are kept: ${STORE_FORMS} (default: broker)`, storeName)
    .option('--instance <id>', 'the instance whose offset file to use', name)
}

export async function resolveStore({
  store = 'broker',
  instance,
}: StoreFlags): Promise<OffsetStore | 'broker'> {
  const isFile = store.startsWith('file:')
  if (!isFile && instance !== undefined)
    throw new UsageError('--instance applies only to a file:FOLDER store')
  if (store === 'broker') return store
  const { fileOffsetStore, zookeeperOffsetStore } = await import('@tidemark/client')
  const place = store.slice(store.indexOf(':') + 1)
  if (!isFile) return zookeeperOffsetStore({ connect: place.replace(/^\/\//, '') })
  if (instance === undefined)
    throw new UsageError(`${store} holds a file for each instance: add --instance ID`)
  return fileOffsetStore({ directory: place, instanceId: instance })
}
