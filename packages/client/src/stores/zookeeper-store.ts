import { checkOptions, nonEmptyText, optionalInteger } from '@tidemark/shared'
import * as v from 'valibot'
import { builtIn } from './built-in.ts'
import type { OffsetStore } from './offset-store.ts'
import { parseConnectString } from './zookeeper/connect-string.ts'
import { openZooKeeperStore } from './zookeeper/legacy-layout.ts'

/** Options of {@link zookeeperOffsetStore}. */
export interface ZooKeeperOffsetStoreOptions {
  /** The ensemble as in Kafka's `zookeeper.connect`, with an optional chroot: `zk1:2181,zk2:2181/kafka`. */
  connect: string
  /** How long one request may take, reconnecting included; 10,000 by default. */
  timeoutMs?: number
}

const schema = v.strictObject({
  connect: nonEmptyText,
  timeoutMs: optionalInteger(1, Number.MAX_SAFE_INTEGER),
})

/**
 * Keeps offsets where Kafka's old consumers did, and the rest of each position in a node that they ignore.
 * Needs the package `node-zookeeper-client`.
 */
export function zookeeperOffsetStore(options: ZooKeeperOffsetStoreOptions): OffsetStore {
  checkOptions('zookeeperOffsetStore', schema, options)
  const ensemble = parseConnectString(options.connect)
  const { timeoutMs = 10_000 } = options
  return builtIn({ open: (context) => openZooKeeperStore(ensemble, timeoutMs, context) })
}
