import { type ConnectionPayloads, Instrumentation } from '../connection/instrumentation.ts'
import { type KafkaConfig, Link } from '../connection/link.ts'
import type { Logger } from '../connection/logger.ts'
import { aclAdmin } from './acls.ts'
import { configAdmin } from './configs.ts'
import { groupAdmin } from './groups.ts'
import { reassignmentAdmin } from './reassignments.ts'
import type { Admin, AdminConfig } from './shapes.ts'
import { topicAdmin } from './topics.ts'

export function createAdmin(kafka: KafkaConfig, config: AdminConfig, root: Logger): Admin {
  const logger = root.namespace('Admin')
  const instrumentation = new Instrumentation<'admin', ConnectionPayloads>('admin', logger)
  const link = new Link(kafka, { ...config, allowAutoTopicCreation: false }, logger, instrumentation)
  return {
    ...topicAdmin(link),
    ...groupAdmin(link),
    ...configAdmin(link),
    ...aclAdmin(link),
    ...reassignmentAdmin(link),
    events: instrumentation.events,
    on: instrumentation.on,
    logger: () => logger,
    connect: () => link.connect(),
    disconnect: () => link.disconnect(),
  }
}
