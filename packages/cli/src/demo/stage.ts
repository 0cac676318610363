// Sets the demo up on the mock or on a real cluster, and takes it down again.
import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Admin, createClient, KafkaError } from '@tidemark/client'
import { messageOf, OFFSETS_TOPIC } from '@tidemark/shared'
import type { ConnectionFlags } from '../cluster/connection-flags.ts'
import { UsageError } from '../terminal/exit-status.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { PARTITIONS, type Stage, tellStory } from './story.ts'

const MOCK_SESSION_MS = 1500
/** The shortest session that Kafka allows by default. */
const KAFKA_SESSION_MS = 6000
const DELETE_RETRY_MS = 250

export async function runDemo(flags: ConnectionFlags, terminal: Terminal): Promise<void> {
  // The demo writes to its cluster, so the environment alone never chooses one.
  if ((flags.brokers ?? flags.commandConfig) !== undefined) return onCluster(flags, terminal)
  if (Object.keys(flags).length > 0) throw new UsageError('TLS and SASL flags need --brokers')
  return onMock(terminal)
}

async function onMock(terminal: Terminal): Promise<void> {
  const { startMockCluster } = await import('@tidemark/mock-broker')
  const cluster = await startMockCluster({
    topics: { orders: PARTITIONS },
    config: { 'group.min.session.timeout.ms': MOCK_SESSION_MS },
    logger: terminal.logger,
  })
  const connection = { brokers: cluster.brokers, logger: terminal.logger }
  const client = createClient(connection)
  try {
    terminal.print(`Tidemark demo, on a mock Kafka in this process (${cluster.brokers.join(',')})`, 'bold')
    const compact = (): unknown => cluster.compact(OFFSETS_TOPIC)
    const stage = {
      client,
      connection,
      topic: 'orders',
      groupId: 'billing',
      sessionTimeoutMs: MOCK_SESSION_MS,
      compact,
    }
    await tellStory(stage, terminal)
    terminal.print()
    terminal.print('To see the same on a real cluster, add --brokers HOST:PORT.', 'dim')
  } finally {
    await client.close()
    await cluster.close()
  }
}

async function onCluster(flags: ConnectionFlags, terminal: Terminal): Promise<void> {
  const { connectionSettings } = await import('../cluster/connection-settings.ts')
  const connection = { ...(await connectionSettings(flags, terminal)), logger: terminal.logger }
  const client = createClient(connection)
  const name = `tidemark-demo-${randomBytes(4).toString('hex')}`
  const stage: Stage = { client, connection, topic: name, groupId: name, sessionTimeoutMs: KAFKA_SESSION_MS }
  try {
    await client.admin.describeCluster({ signal: terminal.signal })
    terminal.print(`Tidemark demo, on ${connection.brokers}`, 'bold')
    // No signal: an abandoned request could still create the topic, after the clean-up.
    await client.admin.createTopics([{ topic: name, partitions: PARTITIONS }])
    try {
      await tellStory(stage, terminal)
    } finally {
      await cleanUp(client.admin, name, terminal)
    }
  } finally {
    await client.close()
  }
}

async function cleanUp(admin: Admin, name: string, terminal: Terminal): Promise<void> {
  const results = await terminal.during(
    'Cleaning up',
    Promise.allSettled([admin.deleteTopics([name]), deleteGroup(admin, name)]),
  )
  const failures = results.filter((result) => result.status === 'rejected')
  for (const { reason } of failures) terminal.warn(`${name} is left on the cluster: ${messageOf(reason)}`)
  if (failures.length > 0) return
  terminal.print()
  terminal.print(`Deleted the topic and the group ${name}.`, 'dim')
}

/** After an interruption, the member that was cut off may still be in the group until its session ends. */
async function deleteGroup(admin: Admin, groupId: string): Promise<void> {
  const deadline = performance.now() + 2 * KAFKA_SESSION_MS
  for (;;) {
    try {
      return await admin.deleteGroups([groupId])
    } catch (error) {
      const code = error instanceof KafkaError ? error.code : null
      if (code === 'GROUP_ID_NOT_FOUND') return
      if (code !== 'NON_EMPTY_GROUP' || performance.now() > deadline) throw error
      await sleep(DELETE_RETRY_MS)
    }
  }
}
