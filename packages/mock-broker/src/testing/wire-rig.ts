// A mock cluster on virtual time, with raw requests.
import {
  type Api,
  apis,
  type BatchHeader,
  Connection,
  type ConnectionOptions,
  type Draft,
  decodeRecords,
  encodeBatch,
  errorName,
  type FetchRequest,
  type FetchResponse,
  type Logger,
  type ProduceRequest,
  type ProduceResponse,
  parseBrokers,
  readBatches,
  silentLogger,
  type VirtualRuntime,
  virtualRuntime,
} from '@tidemark/shared'
import { onTestFinished } from 'vitest'
import { type MockCluster, type MockClusterOptions, startMockCluster } from '../index.ts'

export const DAY_MS = 86_400_000

export type Produced = ProduceResponse['responses'][number]['partitionResponses'][number] & { error: string }
export type Fetched = FetchResponse['responses'][number]['partitions'][number] & { error: string }
type FetchedPartition = Draft<FetchRequest['topics'][number]['partitions'][number]>

interface Route {
  node?: number
  version?: number
}

export class WireRig {
  readonly cluster: MockCluster
  readonly runtime: VirtualRuntime
  /** Warnings and errors. */
  readonly logged: string[]
  readonly #connections = new Map<number, Connection>()

  constructor(cluster: MockCluster, runtime: VirtualRuntime, logged: string[]) {
    this.cluster = cluster
    this.runtime = runtime
    this.logged = logged
  }

  run<T>(work: Promise<T>): Promise<T> {
    return this.runtime.clock.run(work)
  }

  connect(node = 1, options: ConnectionOptions = {}): Connection {
    const [address = { host: '', port: 0 }] = parseBrokers(this.cluster.node(node).address)
    return new Connection(address, { runtime: this.runtime, clientId: 'rig', ...options })
  }

  /** Sends on the rig's own connection to that node, and does not drive the clock. */
  post<Req, Res>(
    api: Api<Req, Res>,
    body: Draft<NoInfer<Req>>,
    { node = 1, version }: Route = {},
  ): Promise<Res> {
    const known = this.#connections.get(node)
    const connection = known === undefined || known.isClosed ? this.connect(node) : known
    this.#connections.set(node, connection)
    return connection.request(api, body, { version })
  }

  send<Req, Res>(api: Api<Req, Res>, body: Draft<NoInfer<Req>>, route?: Route): Promise<Res> {
    return this.run(this.post(api, body, route))
  }

  /** A batch at the cluster's time. `'k=v'` has a key, `'k='` is a tombstone, and `'v'` has no key. */
  batch(records: string[], fields: Partial<BatchHeader> & { timestampMs?: number } = {}): Buffer {
    const { timestampMs = this.cluster.now() } = fields
    const inputs = records.map((text) => {
      const [first = '', value] = text.split('=')
      return value === undefined
        ? { value: first, timestampMs }
        : { key: first, value: value || null, timestampMs }
    })
    return encodeBatch(inputs, fields).bytes
  }

  /** Produces to partition 0 of topic `t`. */
  async produce(records: Buffer | null, options: Route & Draft<ProduceRequest> = {}): Promise<Produced> {
    const { responses } = await this.send(apis.Produce, produceRequest(records, options), {
      version: 11,
      ...options,
    })
    return named(responses[0]?.partitionResponses[0])
  }

  /** Fetches from partition 0 of topic `t`. */
  async fetch(wanted: FetchedPartition = {}, options: Route & Draft<FetchRequest> = {}): Promise<Fetched> {
    const request = fetchRequest([wanted], options, this.cluster.topic('t').id)
    const { responses } = await this.send(apis.Fetch, request, { version: 12, ...options })
    return named(responses[0]?.partitions[0])
  }

  /** The records of topic `t`, as `offset:key=value`. */
  contents(isolation?: 'read_uncommitted'): string[] {
    return this.cluster
      .records('t', { isolation })
      .map(({ offset, key, value }) => `${offset}:${key ?? ''}=${value ?? ''}`)
  }
}

/** Has topic `t` with one partition, unless `topics` says otherwise. It closes with the test. */
export async function startRig(options: MockClusterOptions = {}): Promise<WireRig> {
  const runtime = virtualRuntime()
  const logged: string[] = []
  const keep = (_fields: object, message: string): void => void logged.push(message)
  const logger: Logger = { ...silentLogger, warn: keep, error: keep }
  const cluster = await startMockCluster({ topics: { t: 1 }, runtime, logger, ...options })
  onTestFinished(() => cluster.close())
  return new WireRig(cluster, runtime, logged)
}

export function produceRequest(
  records: Buffer | null,
  rest: Draft<ProduceRequest> = {},
): Draft<ProduceRequest> {
  return {
    acks: -1,
    transactionalId: null,
    topicData: [{ name: 't', partitionData: [{ index: 0, records }] }],
    ...rest,
  }
}

export function fetchRequest(
  wanted: FetchedPartition[],
  rest: Draft<FetchRequest> = {},
  topicId?: string,
): Draft<FetchRequest> {
  const partitions = wanted.map((partition) => ({ partitionMaxBytes: 1 << 20, ...partition }))
  return {
    maxBytes: 1 << 24,
    minBytes: 1,
    topics: wanted.length === 0 ? [] : [{ topic: 't', topicId, partitions }],
    ...rest,
  }
}

export function offsetsIn(records: Buffer | null | undefined): number[] {
  return readBatches(records ?? Buffer.alloc(0))
    .flatMap((batch) => decodeRecords(batch, { topic: 't', partition: 0 }))
    .map(({ offset }) => Number(offset))
}

export function errorsOf(results: readonly { errorCode: number }[] | undefined): string[] | undefined {
  return results?.map(({ errorCode }) => errorName(errorCode))
}

function named<T extends { errorCode: number }>(result: T | undefined): T & { error: string } {
  if (result === undefined) throw new Error('The response has no partition')
  return { ...result, error: errorName(result.errorCode) }
}
