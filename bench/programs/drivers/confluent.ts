// @confluentinc/kafka-javascript through its callback interface, which is faster than its promises.
import type { EventEmitter } from 'node:events'
import { promisify } from 'node:util'
import { type Signal, signal } from '../meter.ts'
import type { Field, Workload } from '../workload.ts'
import {
  asBuffer,
  type Driver,
  fetchWaitMs,
  importPeer,
  type Place,
  type Sink,
  type SinkOptions,
  type SourceOptions,
} from './driver.ts'

type Done<T = unknown> = (error: Error | null, result: T) => void

interface Message {
  key: Buffer
  value: Buffer
}

interface Handle extends EventEmitter {
  connect(metadata: object, done: Done): void
  disconnect(done: Done): void
}

/** The part of the library that is used. Its own types are not installed in the workspace. */
interface Library {
  Producer: new (
    config: object,
  ) => Handle & {
    produce(topic: string, partition: null, value: Buffer, key: Field): void
    setPollInBackground(on: boolean): void
  }
  KafkaConsumer: new (
    config: object,
    topicConfig: object,
  ) => Handle & {
    assign(partitions: object[]): void
    unassign(): void
    subscribe(topics: string[]): void
    consume(count?: number, done?: Done<Message[]>): void
    setDefaultConsumeTimeout(ms: number): void
    setDefaultConsumeLoopTimeoutDelay(ms: number): void
  }
}

const MAX_BYTES_IN_FLIGHT = 8_000_000
const RECORDS_A_POLL = 1000
const ASSIGN_PARTITIONS = -175

function access({ brokers, ca }: Place): object {
  const tls = ca !== undefined && { 'security.protocol': 'ssl', 'ssl.ca.pem': ca }
  return { 'bootstrap.servers': brokers.join(), ...tls }
}

async function sink(
  { Producer }: Library,
  { compression, prompt, batching, ...place }: SinkOptions,
): Promise<Sink> {
  const { topic } = place
  const producer = new Producer({
    ...access(place),
    'compression.codec': compression,
    'linger.ms': prompt ? 0 : 5,
    'socket.nagle.disable': true,
    dr_cb: true,
  })
  let unacknowledged = 0
  let failure: Error | null = null
  const waiters = new Set<Signal<void> & { level: number }>()
  producer.on('delivery-report', (error: Error | null) => {
    failure ??= error
    unacknowledged--
    for (const waiter of waiters)
      if (unacknowledged <= waiter.level && waiters.delete(waiter)) waiter.resolve()
  })
  const drainTo = async (level: number): Promise<void> => {
    const waiter = { ...signal(), level }
    waiters.add(waiter)
    await waiter.promise
    if (failure !== null) throw failure
  }
  const produce = (key: Field, value: Field): void => {
    producer.produce(topic, null, asBuffer(value), key)
    unacknowledged++
  }
  const sendEach = async (workload: Workload, from: number, to: number): Promise<void> => {
    const most = batching ? batching.records * batching.inFlight : MAX_BYTES_IN_FLIGHT / workload.valueBytes
    for (let index = from; index < to; index++) {
      if (unacknowledged >= most) await drainTo(batching ? most - batching.records : most / 2)
      produce(workload.key(index), workload.value(index))
    }
    await drainTo(0)
  }
  await promisify(producer.connect.bind(producer))({ topic })
  producer.setPollInBackground(true)
  return {
    send(key, value) {
      produce(key, value)
      return drainTo(0)
    },
    sendBatches: sendEach,
    sendEach,
    close: async () => void (await promisify(producer.disconnect.bind(producer))()),
  }
}

async function consume({ KafkaConsumer }: Library, options: SourceOptions): Promise<() => Promise<void>> {
  const { topic, groupId, style, onAssigned, onRecord, onError } = options
  const rebalance = ({ code }: { code: number }, partitions: object[]): void => {
    if (code !== ASSIGN_PARTITIONS) {
      consumer.unassign()
      return
    }
    onAssigned()
    // Left to find the start itself, librdkafka first waits on a timer.
    consumer.assign(partitions.map((partition) => ({ ...partition, offset: 0 })))
  }
  const consumer = new KafkaConsumer(
    {
      ...access(options),
      'group.id': groupId,
      'fetch.queue.backoff.ms': 10,
      'fetch.wait.max.ms': fetchWaitMs(style),
      rebalance_cb: rebalance,
      'socket.nagle.disable': true,
    },
    { 'auto.offset.reset': 'earliest' },
  )
  await promisify(consumer.connect.bind(consumer))({ topic })
  consumer.subscribe([topic])
  consumer.setDefaultConsumeTimeout(style === 'prompt' ? fetchWaitMs(style) : 1)
  let running = true
  const poll = promisify<number, Message[]>(consumer.consume.bind(consumer))
  const loop = async (): Promise<void> => {
    // A poll waits until it is full, so the first is for one record.
    for (let wanted = 1; running; ) {
      const messages = await poll(wanted)
      if (messages.length > 0) wanted = RECORDS_A_POLL
      if (style === 'keyed' || style === 'async-record')
        for (const { key, value } of messages) await onRecord(key, value)
      else for (const { key, value } of messages) onRecord(key, value)
    }
  }
  if (style === 'prompt') {
    consumer.setDefaultConsumeLoopTimeoutDelay(0)
    consumer.on('data', ({ key, value }: Message) => onRecord(key, value)).consume()
  }
  const polling = style === 'prompt' ? null : loop().catch(onError)
  return async () => {
    running = false
    await polling
    await promisify(consumer.disconnect.bind(consumer))()
  }
}

export async function load(): Promise<Driver> {
  const { default: library } = await importPeer<{ default: Library }>('@confluentinc/kafka-javascript')
  return { sink: (options) => sink(library, options), consume: (options) => consume(library, options) }
}
