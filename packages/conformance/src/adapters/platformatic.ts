import type { AdapterProgram, ClientAdapter } from './client-adapter.ts'
import { given, loadClient } from './client-package.ts'

type Stream = AsyncIterable<Parameters<AdapterProgram['onRecord']>[0]> & { close(): Promise<void> }

interface Consumer {
  consume(options: object): Promise<Stream>
  commit(options: object): Promise<void>
  close(force: boolean): Promise<void>
  on(event: string, listener: (payload: unknown) => void): unknown
}

interface Library {
  Consumer: new (options: object) => Consumer
  Producer: new (options: object) => { send(options: object): Promise<unknown> }
}

const CLIENT_ID = 'platformatic'

export function platformaticAdapter(): ClientAdapter {
  const { library, label } = loadClient<Library>('@platformatic/kafka')
  return {
    name: label,
    features: [
      'commit',
      'start-or-fail',
      'loss-report',
      'static-membership',
      'consumer-protocol',
      'producer',
    ],
    consumer(settings, program) {
      const { topic } = settings
      const isClassic = settings.protocol === undefined
      const consumer = new library.Consumer(
        given({
          clientId: CLIENT_ID,
          bootstrapBrokers: settings.brokers,
          groupId: settings.groupId,
          groupProtocol: settings.protocol,
          groupInstanceId: settings.instanceId,
          autocommit: settings.autoCommit && settings.commitIntervalMs,
          isolationLevel: settings.isolation === 'read_committed' ? 1 : 0,
          sessionTimeout: isClassic ? settings.sessionTimeoutMs : undefined,
          heartbeatInterval: isClassic ? settings.heartbeatIntervalMs : undefined,
          heartbeatStallTimeout: settings.sessionTimeoutMs,
          rebalanceTimeout: settings.rebalanceTimeoutMs,
          maxWaitTime: settings.fetchMaxWaitMs,
        }),
      )
      consumer.on('consumer:heartbeat:stalled', program.onLost)
      consumer.on('error', program.onError)
      let stream: Stream | undefined
      const read = async (messages: Stream): Promise<void> => {
        for await (const message of messages) await program.onRecord(message)
      }
      return {
        async start() {
          stream = await consumer.consume({
            topics: [topic],
            mode: 'committed',
            fallbackMode: settings.startFrom,
          })
          read(stream).catch(program.onError)
        },
        async close() {
          // The stream makes its last commit as it closes, and needs an open consumer for that.
          try {
            await stream?.close()
          } finally {
            await consumer.close(true)
          }
        },
        commit: (partition, offset) =>
          consumer.commit({ offsets: [{ topic, partition, offset, leaderEpoch: -1 }] }),
      }
    },
    producer({ brokers, idempotent }) {
      const producer = new library.Producer(
        given({ clientId: CLIENT_ID, bootstrapBrokers: brokers, idempotent }),
      )
      return {
        send: ({ topic, key, value }) =>
          producer.send({
            messages: [
              given({ topic, key: key === null ? undefined : Buffer.from(key), value: Buffer.from(value) }),
            ],
          }),
      }
    },
  }
}
