import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import type {
  AdapterConsumer,
  AdapterProducer,
  AdapterProgram,
  AdapterSettings,
  ClientAdapter,
} from './client-adapter.ts'
import { given, loadClient } from './client-package.ts'

type Delivered = Parameters<AdapterProgram['onRecord']>[0]

interface Consumer {
  closed: Promise<void>
  commitSync(positions: object[]): Promise<void>
  commitAsync(positions: object[], done: (error: Error | null) => void): void
  seek(partition: object, to: bigint): Promise<void>
  pause(partitions: object[]): void
  resume(partitions: object[]): void
  close(): Promise<void>
}

interface Client {
  pushConsumer(options: object): Promise<Consumer>
  pullConsumer(options: object): Promise<Consumer & AsyncIterable<Delivered>>
  producer(): AdapterProducer
  close(): Promise<void>
}

const RETRY_DELAY_MS = 500

/** A push consumer, or a pull consumer for the one setting that only it has. */
async function startConsumer(
  client: Client,
  settings: AdapterSettings,
  program: AdapterProgram,
): Promise<Consumer> {
  const { brokers: _, topic, partitions, deadLetter, ...sameNames } = settings
  const options = given({
    ...sameNames,
    topics: partitions ? undefined : [topic],
    partitions: partitions?.map((partition) => ({ topic, partition })),
    whenOutOfRange: typeof settings.startFrom === 'string' ? settings.startFrom : undefined,
    ...(partitions && { sessionTimeoutMs: undefined, heartbeatIntervalMs: undefined }),
    ...(!settings.autoCommit && { commitIntervalMs: undefined }),
    onRevoked: program.onRevoked,
    onLost: program.onLost,
  })
  if (settings.maxPollIntervalMs !== undefined) {
    const consumer = await client.pullConsumer(options)
    const read = async (): Promise<void> => {
      for await (const record of consumer) await program.onRecord(record)
    }
    read().catch(program.onError)
    return consumer
  }
  const retries = deadLetter && {
    ordering: 'none',
    retry: {
      via: 'topic',
      delaysMs: Array.from({ length: deadLetter.attempts - 1 }, () => RETRY_DELAY_MS),
      whenExhausted: 'dead-letter',
      deadLetterTopic: deadLetter.topic,
    },
  }
  return client.pushConsumer({ ...options, ...retries, onRecord: program.onRecord })
}

/** The client that was built along with this package. */
function clientBeside(): { entry: string; manifest: string } | undefined {
  const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url))
  const built = import.meta.url.endsWith('.ts')
    ? { entry: here('../../dist/client.cjs'), manifest: here('../../package.json') }
    : { entry: here('./client.cjs'), manifest: here('../package.json') }
  return existsSync(built.entry) ? built : undefined
}

export function tidemarkAdapter(): ClientAdapter {
  const { library, label } = loadClient<{ createClient(options: object): Client }>(
    '@tidemark/client',
    clientBeside(),
  )
  return {
    name: label,
    features: [
      'commit',
      'commit-async',
      'seek',
      'pause',
      'concurrency',
      'start-from-time',
      'start-or-fail',
      'revoke-callback',
      'loss-report',
      'processing-deadline',
      'static-membership',
      'manual-assignment',
      'consumer-protocol',
      'dead-letter',
      'producer',
    ],
    consumer(settings, program): AdapterConsumer {
      const { brokers, topic } = settings
      const client = library.createClient({ brokers })
      let starting: Promise<Consumer> | undefined
      const started = (): Promise<Consumer> => {
        starting ??= startConsumer(client, settings, program)
        return starting
      }
      return {
        start: async () => void (await started()).closed.catch(program.onError),
        close: () => client.close(),
        commit: async (partition, nextOffset) =>
          (await started()).commitSync([{ topic, partition, nextOffset }]),
        async commitAsync(partition, nextOffset) {
          const consumer = await started()
          await new Promise<void>((resolve, reject) => {
            consumer.commitAsync([{ topic, partition, nextOffset }], (error) =>
              error ? reject(error) : resolve(),
            )
          })
        },
        seek: async (partition, nextOffset) => (await started()).seek({ topic, partition }, nextOffset),
        pause: async (partition) => (await started()).pause([{ topic, partition }]),
        resume: async (partition) => (await started()).resume([{ topic, partition }]),
      }
    },
    producer: ({ brokers }) => library.createClient({ brokers }).producer(),
  }
}
