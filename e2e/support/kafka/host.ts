import type { BrokerConfig } from './settings.ts'

/** What one node runs, whichever way it is hosted. */
export interface NodePlan {
  version: string
  config: BrokerConfig
  /** Arguments of `kafka-storage format`, apart from the configuration file. Null under ZooKeeper. */
  formatArgs: string[] | null
}

/** The place where a node runs: a JVM or a container. Its data outlives a restart. */
export interface NodeHost {
  /** The JVM's process id while it runs on this machine. */
  readonly pid: number | undefined
  launch(): Promise<void>
  isRunning(): Promise<boolean>
  signal(signal: NodeJS.Signals): Promise<void>
  /** The end of the broker's log. */
  log(): string
  /** Kills the node and deletes its data. */
  destroy(): Promise<void>
}
