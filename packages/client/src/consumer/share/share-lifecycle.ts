import type { Clock, Logger } from '@tidemark/shared'
import type { Cluster } from '../../cluster/cluster.ts'
import { BaseLifecycle } from '../engine/lifecycle.ts'
import type { ShareConsumerEvents } from './share-consumer.ts'
import type { ShareContext } from './share-context.ts'
import type { ShareSettings } from './share-options.ts'

const EVENTS = [
  'assigned',
  'revoked',
  'recordFailed',
  'deadLettered',
  'copyFailed',
  'lockLost',
  'acknowledgeFailed',
  'error',
] as const

/** A share consumer starts, fails and closes as the others do. */
export class ShareLifecycle extends BaseLifecycle<ShareConsumerEvents> implements ShareContext {
  readonly clock: Clock
  readonly logger: Logger
  readonly settings: ShareSettings

  constructor(cluster: Cluster, settings: ShareSettings) {
    super(cluster, { groupId: settings.groupId, closeDrainMs: settings.drainTimeoutMs }, EVENTS)
    this.clock = cluster.clock
    this.logger = cluster.logger
    this.settings = settings
  }
}
