import { KafkaError } from '@tidemark/shared'
import type { ClientAdapter } from './client-adapter.ts'
import { confluentAdapter } from './confluent.ts'
import { kafkajsAdapter } from './kafkajs.ts'
import { platformaticAdapter } from './platformatic.ts'
import { tidemarkAdapter } from './tidemark.ts'

/** The adapters that ship with the suite, by short name and by package name. */
export const BUILT_IN_ADAPTERS: ReadonlyMap<string, () => ClientAdapter> = new Map([
  ['tidemark', tidemarkAdapter],
  ['@tidemark/client', tidemarkAdapter],
  ['kafkajs', kafkajsAdapter],
  ['platformatic', platformaticAdapter],
  ['@platformatic/kafka', platformaticAdapter],
  ['confluent', confluentAdapter],
  ['@confluentinc/kafka-javascript', confluentAdapter],
])

/** A shipped adapter, for an adapter module that builds on it. It loads the client from the working directory. */
export function builtInAdapter(name: string): ClientAdapter {
  const create = BUILT_IN_ADAPTERS.get(name)
  if (create) return create()
  throw new KafkaError(
    'INVALID_OPTION',
    `No adapter is named "${name}". The names are ${[...BUILT_IN_ADAPTERS.keys()].join(', ')}`,
  )
}
