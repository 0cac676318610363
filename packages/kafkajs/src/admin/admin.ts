import { type ConnectionPayloads, Instrumentation } from '../connection/instrumentation.ts'
import { type KafkaConfig, Link } from '../connection/link.ts'
import type { Logger } from '../connection/logger.ts'
import { unsupported } from '../errors/translate.ts'
import { configAdmin } from './configs.ts'
import { groupAdmin } from './groups.ts'
import type { Admin, AdminConfig } from './shapes.ts'
import { topicAdmin } from './topics.ts'

function refusing(method: string): () => Promise<never> {
  return () => Promise.reject(unsupported(`admin.${method}`))
}

export function createAdmin(kafka: KafkaConfig, config: AdminConfig, root: Logger): Admin {
  const logger = root.namespace('Admin')
  const instrumentation = new Instrumentation<'admin', ConnectionPayloads>('admin', logger)
  const link = new Link(kafka, { ...config, allowAutoTopicCreation: false }, logger, instrumentation)
  return {
    ...topicAdmin(link),
    ...groupAdmin(link),
    ...configAdmin(link),
    createAcls: refusing('createAcls'),
    describeAcls: refusing('describeAcls'),
    deleteAcls: refusing('deleteAcls'),
    alterPartitionReassignments: refusing('alterPartitionReassignments'),
    listPartitionReassignments: refusing('listPartitionReassignments'),
    events: instrumentation.events,
    on: instrumentation.on,
    logger: () => logger,
    connect: () => link.connect(),
    disconnect: () => link.disconnect(),
  }
}
