import { type Client, type ClientOptions, createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { onTestFinished } from 'vitest'
import { uniqueName } from './kafka/index.ts'

/** A client that closes with the test. */
export function clientFor(brokers: string[], options: Partial<ClientOptions> = {}): Client {
  const client = createClient({ brokers, logger: silentLogger, retryTimeoutMs: 60_000, ...options })
  onTestFinished(() => client.close())
  return client
}

export async function newTopic(
  client: Client,
  partitions = 1,
  config: Record<string, string | number> = {},
): Promise<string> {
  const topic = uniqueName('topic')
  await client.admin.createTopics([{ topic, partitions, config }])
  return topic
}
