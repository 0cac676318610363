import {
  type ConsumerRecord,
  checkOptions,
  invalidArgument,
  invalidOption,
  KafkaError,
  PlainRecord,
  systemClock,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { FaultAction, FaultMatch, FaultPhase } from '../faults/faults.ts'
import type { MockRequest } from '../faults/request-match.ts'
import type { ReadOptions, WaitForRecordsOptions } from '../inspect/records.ts'
import { DEFAULT_TIMEOUT_MS } from '../inspect/wait.ts'
import type { MockCluster, MockNode } from '../mock-cluster.ts'
import { writeSnapshotFile } from '../snapshot/snapshot-file.ts'
import { ControlLink, path, query } from './control-link.ts'
import { tokenSchema } from './control-options.ts'
import { type Remote, type RemoteMockGroup, remoteGroup } from './remote-group.ts'

/** The options of `connectMockCluster`. */
export interface RemoteMockOptions {
  /** The control port's token, if it has one. */
  token?: string
  /** How long a call may take, on top of the time-out of a wait; 30,000 by default. */
  requestTimeoutMs?: number
}

/** One broker of a mock cluster in another process. */
export interface RemoteMockNode extends Remote<Omit<MockNode, 'running' | 'connections'>> {
  running(): Promise<boolean>
  connections(): Promise<number>
}

interface RemoteInterception {
  /** Resolves when the first request is caught. */
  readonly reached: Promise<MockRequest>
  /** How many requests it has caught. */
  hits(): Promise<number>
}

/** A fault that is set on a mock in another process. */
export interface RemoteFault extends RemoteInterception {
  /** Spares later requests. */
  remove(): Promise<void>
}

/** A hold that is set on a mock in another process. */
export interface RemoteHold extends RemoteInterception {
  /** Lets the held requests go on, and holds no more. */
  release(): Promise<void>
}

/** Which records to read from a mock in another process, a page at a time if need be. */
export interface RemoteReadOptions extends ReadOptions {
  /** Leaves out the records below this offset, in every partition that is read. */
  fromOffset?: bigint
  /** At most this many records. */
  limit?: number
}

type Redefined =
  'runtime' | 'controlUrl' | 'records' | 'group' | 'groups' | 'node' | 'fault' | 'hold' | 'close'

/** The controls of a mock cluster in another process: those of `MockCluster`, each returning a promise. */
export interface RemoteMockCluster extends Remote<Omit<MockCluster, Redefined>> {
  readonly controlUrl: string
  records(topic: string, options?: RemoteReadOptions): Promise<ConsumerRecord[]>
  group(groupId: string): RemoteMockGroup
  groups(): Promise<RemoteMockGroup[]>
  node(id: number): RemoteMockNode
  fault(match: FaultMatch, action: FaultAction): Promise<RemoteFault>
  hold(match: FaultMatch, when?: FaultPhase): Promise<RemoteHold>
  /** Ends this client's calls. The cluster goes on running, with the faults and holds that it has. */
  close(): Promise<void>
}

type ClusterFacts = Pick<MockCluster, 'clusterId' | 'brokers' | 'nodeIds' | 'listeners'> & { nowMs: number }

const optionsSchema = v.strictObject({
  token: v.optional(tokenSchema),
  requestTimeoutMs: v.optional(v.pipe(v.number(), v.minValue(1))),
})

/** Connects to the control port of a mock cluster, such as `http://127.0.0.1:9099`. */
export async function connectMockCluster(
  url: string,
  options: RemoteMockOptions = {},
): Promise<RemoteMockCluster> {
  checkOptions('connectMockCluster', optionsSchema, options)
  const origin = originOf(url)
  const link = new ControlLink(origin, options.token, options.requestTimeoutMs ?? 30_000)
  return remoteCluster(link, origin, await link.get('/cluster'))
}

/** The URL is not echoed, since it may hold a password. */
function originOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : null
  if (parsed !== null && /^https?:$/.test(parsed.protocol) && parsed.href === `${parsed.origin}/`)
    return parsed.origin
  throw invalidOption(
    'connectMockCluster',
    'the URL must be like http://127.0.0.1:9099, with no user, path or query',
  )
}

function remoteCluster(
  link: ControlLink,
  controlUrl: string,
  { clusterId, brokers, nodeIds, listeners }: ClusterFacts,
): RemoteMockCluster {
  const close = (): Promise<void> => link.close()
  const snapshot = (): Promise<Buffer> => link.get('/snapshot')
  return {
    brokers,
    nodeIds,
    listeners,
    clusterId,
    controlUrl,
    createTopic: async (name, options) =>
      link.post('/topics', { ...(typeof options === 'object' ? options : { partitions: options }), name }),
    deleteTopic: async (name) => link.delete(path`/topics/${name}`),
    addPartitions: async (name, count) => link.post(path`/topics/${name}/add-partitions`, { count }),
    configureTopic: async (name, config) => link.post(path`/topics/${name}/configure`, { config }),
    topics: () => link.get('/topics'),
    topic: async (name) => link.get(path`/topics/${name}`),
    async append(topic, records, options) {
      if (typeof records?.[Symbol.iterator] !== 'function')
        throw invalidOption('append', 'the records must be an array')
      return link.post(path`/topics/${topic}/records`, { ...options, records: [...records] })
    },
    appendBatches: async (topic, partition, batches) =>
      link.post(path`/topics/${topic}/partitions/${partition}/batches`, batches),
    records: async (topic, options = {}) =>
      asRecords(await link.get(path`/topics/${topic}/records` + query(options))),
    waitForRecords: (topic, options = {}) => waitForRecords(link, topic, options),
    deleteRecords: async (topic, partition, offset) =>
      link.post(path`/topics/${topic}/partitions/${partition}/delete-records`, { offset }),
    compact: async (topic) => (await link.post<{ removed: number }>(path`/topics/${topic}/compact`)).removed,
    moveLeader: async (topic, partition, node, options) =>
      link.post(path`/topics/${topic}/partitions/${partition}/move-leader`, { ...options, node }),

    group: (groupId) => remoteGroup(link, groupId),
    groups: async () => (await link.get<string[]>('/groups')).map((groupId) => remoteGroup(link, groupId)),
    findings: () => link.get('/findings'),
    assertNoFindings: () => link.get('/findings/assert-none'),
    clearFindings: () => link.delete('/findings'),

    async fault(match, action) {
      const base = `/faults/${(await link.post<{ id: number }>('/faults', { match, action })).id}`
      return Object.assign(interception(link, base), { remove: () => link.delete(base) })
    },
    async hold(match, when) {
      const base = `/holds/${(await link.post<{ id: number }>('/holds', { match, when })).id}`
      return Object.assign(interception(link, base), { release: () => link.delete(base) })
    },
    requests: (match = {}) => link.get(`/requests${query(match)}`),
    waitForRequests: (match = {}, options) => link.wait('/requests/wait', { ...options, match }),

    now: async () => (await link.get<ClusterFacts>('/cluster')).nowMs,
    advanceTime: (durationMs) => link.post('/advance-time', { durationMs }),
    node: (id) => remoteNode(link, id, nodeIds, brokers),
    snapshot,
    saveSnapshot: (file) => writeSnapshotFile(file, snapshot),
    close,
    [Symbol.asyncDispose]: close,
  }
}

/** `reached` asks only once it is read, so that a fault that is never reached keeps no socket open. */
function interception(link: ControlLink, base: string): RemoteInterception {
  let reached: Promise<MockRequest> | undefined
  return {
    get reached(): Promise<MockRequest> {
      reached ??= link.wait<MockRequest>(`${base}/wait`, { timeoutMs: Number.POSITIVE_INFINITY })
      reached.catch(() => undefined)
      return reached
    },
    hits: async () => (await link.get<{ hits: number }>(base)).hits,
  }
}

function remoteNode(
  link: ControlLink,
  id: number,
  ids: readonly number[],
  brokers: readonly string[],
): RemoteMockNode {
  const address = brokers[ids.indexOf(id)]
  if (address === undefined)
    throw invalidArgument(`The cluster has nodes ${ids[0]} to ${ids.at(-1)}, not ${id}`)
  const base = `/nodes/${id}`
  return {
    id,
    address,
    running: async () => (await link.get<MockNode>(base)).running,
    connections: async () => (await link.get<MockNode>(base)).connections,
    stop: () => link.post(`${base}/stop`),
    start: () => link.post(`${base}/start`),
    disconnect: () => link.post(`${base}/disconnect`),
  }
}

/** A function cannot travel, so `where` runs here, and each round waits for as many more as are still missing. */
async function waitForRecords(
  link: ControlLink,
  topic: string,
  options: WaitForRecordsOptions,
): Promise<ConsumerRecord[]> {
  const { where, ...wait } = options
  const route = path`/topics/${topic}/wait-for-records`
  if (where === undefined) return asRecords(await link.wait(route, wait))
  if (typeof where !== 'function') throw invalidOption('waitForRecords', 'option "where" must be a function')
  const { count = 1, timeoutMs = DEFAULT_TIMEOUT_MS } = wait
  const startedAt = systemClock.monotonic()
  let all = asRecords(await link.wait(route, wait))
  for (let found = all.filter(where); ; found = all.filter(where)) {
    if (found.length >= count) return found
    const leftMs = Math.ceil(timeoutMs - (systemClock.monotonic() - startedAt))
    const summary = `Waited for ${count} matching record(s) in topic "${topic}", and found ${found.length}.`
    const timedOut = new KafkaError('TIMED_OUT', `Gave up after ${timeoutMs} ms. ${summary}`)
    if (leftMs <= 0) throw timedOut
    const more = { ...wait, count: all.length + count - found.length, timeoutMs: leftMs }
    try {
      all = asRecords(await link.wait(route, more))
    } catch (error) {
      throw (error as KafkaError).code === 'TIMED_OUT' ? timedOut : error
    }
  }
}

function asRecords(records: ConsumerRecord[]): ConsumerRecord[] {
  return records.map(
    ({ topic, partition, offset, timestampMs, key, value, headers }) =>
      new PlainRecord(topic, partition, offset, timestampMs, key, value, headers),
  )
}
