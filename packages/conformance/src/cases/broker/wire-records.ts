import { randomBytes } from 'node:crypto'
import {
  BATCH_HEADER_BYTES,
  COMPRESSIONS,
  type Compression,
  type Draft,
  errorName,
  type FetchRequest,
  readBatch,
  readBatches,
  sealBatch,
} from '@tidemark/shared'
import { type Partition, recordsOf } from '../../probe/partition.ts'
import { Producer } from '../../probe/producer.ts'
import { inBackground } from '../../probe/timeline.ts'
import { equal, has, oneOf, present, within } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'

const LONG_WAIT_MS = 30_000

/** A batch of one record, with `frame` put around its bytes in place of a compressor's output. */
function framedBatch(
  log: Partition,
  value: string,
  compression: Compression,
  frame: (records: number[]) => number[],
): Buffer {
  const plain = present('a batch', readBatch(log.batch([value])))
  const body = Buffer.from(frame([...plain.bytes.subarray(BATCH_HEADER_BYTES)]))
  return sealBatch(Buffer.concat([plain.bytes.subarray(0, BATCH_HEADER_BYTES), body]), {
    ...plain,
    compression,
  }).bytes
}

/** Snappy's form of up to 60 bytes as one literal. */
const snappyBlock = (data: number[]): number[] => [data.length, (data.length - 1) << 2, ...data]
const XERIAL_HEADER = [0x82, ...Buffer.from('SNAPPY'), 0, 0, 0, 0, 1, 0, 0, 0, 1]
/** An LZ4 frame with one block that is stored as it is. */
const lz4Frame = (descriptor: number[], data: number[]): number[] => [
  4,
  0x22,
  0x4d,
  0x18,
  ...descriptor,
  data.length,
  0,
  0,
  0x80,
  ...data,
  0,
  0,
  0,
  0,
]

/** Two partitions that one broker leads. */
async function neighbours(t: CaseContext): Promise<[Partition, Partition]> {
  const partitions = await t.partitions(t.probe.nodeIds.length + 1)
  const twin = (one: Partition): Partition | undefined =>
    partitions.find((other) => other !== one && other.leader === one.leader)
  const first = present('two partitions with one leader', partitions.find(twin))
  return [first, present('the second of them', twin(first))]
}

export const recordCases: BrokerCase[] = [
  {
    id: 'WIRE-08',
    title: 'A batch is stored as it was sent',
    rule: 'The broker sets only the base offset and leader epoch of a batch, which its CRC-32C does not cover. The rest comes back byte for byte, under each of the four codecs.',
    needs: { apis: { Produce: 7, Fetch: 10 } },
    async run(t) {
      const log = await t.topic()
      const sent = COMPRESSIONS.map((compression) =>
        log.batch(['a'.repeat(100), compression], { compression }),
      )
      await log.append(...sent)
      const stored = await log.read()
      for (const [index, compression] of COMPRESSIONS.entries()) {
        has(`the ${compression} batch`, stored[index], { baseOffset: BigInt(index * 2), compression })
        equal(
          'its bytes from the magic on',
          stored[index]?.bytes.toString('hex', 16),
          sent[index]?.toString('hex', 16),
        )
        within('its leader epoch', stored[index]?.leaderEpoch ?? -1, { min: Math.max(0, log.leaderEpoch) })
      }
    },
  },
  {
    id: 'WIRE-09',
    title: 'Produce validates its batch',
    rule: 'Two batches, a control batch or a wrong record count get INVALID_RECORD. A bad checksum gets CORRUPT_MESSAGE. A batch over max.message.bytes gets MESSAGE_TOO_LARGE. Before v7, zstd gets UNSUPPORTED_COMPRESSION_TYPE.',
    needs: { apis: { Produce: 6 } },
    async run(t) {
      const log = await t.topic({ config: { 'max.message.bytes': 2000 } })
      const damaged = log.batch(['abc'])
      damaged.write('x', damaged.length - 2)
      const refusals = [
        ['two batches', Buffer.concat([log.batch(['a']), log.batch(['b'])]), 'INVALID_RECORD'],
        [
          'a control batch',
          log.batch([{ key: Buffer.alloc(4), value: Buffer.alloc(6) }], { control: true }),
          'INVALID_RECORD',
        ],
        [
          'a count that is not the last delta plus one',
          log.batch(['a'], { lastOffsetDelta: 1 }),
          'INVALID_RECORD',
        ],
        ['a batch without records', log.batch([]), 'INVALID_RECORD'],
        ['a bad checksum', damaged, 'CORRUPT_MESSAGE'],
        ['an oversized batch', log.batch(['a'.repeat(2000)]), 'MESSAGE_TOO_LARGE'],
      ] as const
      for (const [what, batch, error] of refusals) has(what, await log.produce(batch), { error })
      has('zstd in v6', await log.produce(log.batch(['a'], { compression: 'zstd' }), { version: 6 }), {
        error: 'UNSUPPORTED_COMPRESSION_TYPE',
      })
      equal('the end of the log', await log.end(), 0)
    },
  },
  {
    id: 'WIRE-10',
    title: 'Snappy comes framed or raw',
    rule: 'A broker accepts snappy both in the xerial framing that Java writes and as the single raw block of other clients.',
    async run(t) {
      const log = await t.topic()
      const framed = framedBatch(log, 'framed', 'snappy', (data) => [
        ...XERIAL_HEADER,
        0,
        0,
        0,
        data.length + 2,
        ...snappyBlock(data),
      ])
      has('xerial framing', await log.produce(framed), { error: 'NONE' })
      has('a raw block', await log.produce(framedBatch(log, 'raw', 'snappy', snappyBlock)), { error: 'NONE' })
      equal('the log', await log.contents(), ['0:null=framed', '1:null=raw'])
    },
  },
  {
    id: 'WIRE-11',
    title: 'LZ4 is a frame of independent blocks',
    rule: 'A broker accepts an LZ4 frame with independent blocks, which may be stored uncompressed. It refuses linked blocks, a wrong header checksum and data without a frame.',
    async run(t) {
      const log = await t.topic()
      has(
        'a stored block',
        await log.produce(framedBatch(log, 'stored', 'lz4', (data) => lz4Frame([0x60, 0x40, 0x82], data))),
        { error: 'NONE' },
      )
      const flawed: Record<string, (data: number[]) => number[]> = {
        'linked blocks': (data) => lz4Frame([0x40, 0x40, 0xc0], data),
        'a wrong header checksum': (data) => lz4Frame([0x60, 0x40, 0x1a], data),
        'a block without a frame': (data) => [data.length << 4, ...data],
      }
      for (const [what, frame] of Object.entries(flawed)) {
        // Kafka answers the first of these only because its decompressor throws, so any refusal will do.
        oneOf(what, (await log.produce(framedBatch(log, 'x', 'lz4', frame))).error, [
          'UNKNOWN_SERVER_ERROR',
          'CORRUPT_MESSAGE',
          'INVALID_RECORD',
        ])
      }
      equal('the log', await log.contents(), ['0:null=stored'])
    },
  },
  {
    id: 'WIRE-12',
    title: 'The first batch ignores the byte limits',
    rule: 'The first batch of the first partition with data is sent whole, however low the limits. A later partition whose first batch does not fit gets no records.',
    async run(t) {
      const [first, second] = await neighbours(t)
      const partitions = [first, second].map(({ partition }) => ({
        partition,
        fetchOffset: 0n,
        partitionMaxBytes: 100,
      }))
      const counts = async (): Promise<number[]> => {
        const { responses } = await t.probe.send(first.leader, 'Fetch', {
          maxBytes: 100,
          topics: [{ topic: first.topic, partitions }],
        })
        const data = (index: number): Buffer | null | undefined =>
          responses[0]?.partitions.find(({ partitionIndex }) => partitionIndex === index)?.records
        return partitions.map(({ partition }) => readBatches(data(partition) ?? Buffer.alloc(0)).length)
      }
      await second.append(['b'.repeat(500)], ['more'])
      equal('the whole batches when only the second partition has data', await counts(), [0, 1])
      await first.append(['a'.repeat(500)], ['more'])
      equal('the whole batches when both have', await counts(), [1, 0])
    },
  },
  {
    id: 'WIRE-13',
    title: 'Fetched data is not trimmed to records',
    rule: 'Data ends at the byte limit, so it may end in part of a batch. It starts with the whole batch that holds the requested offset, earlier records included.',
    async run(t) {
      const log = await t.topic()
      const [first, second] = [log.batch(['a', 'b', 'c']), log.batch(['d'.repeat(500)])]
      await log.append(first, second)
      const maxBytes = first.length + 200
      const { offsets, bytes } = await log.fetch(2, { maxBytes })
      equal('the whole records of a fetch from offset 2', offsets, [0, 1, 2])
      within('the bytes fetched', bytes.length, { min: first.length, max: maxBytes })
      const stub = bytes.subarray(first.length + 16)
      equal('what follows them', stub.toString('hex'), second.toString('hex', 16, 16 + stub.length))
    },
  },
  {
    id: 'WIRE-14',
    title: 'A fetch waits for data, but not after an error',
    rule: 'A fetch is held until min_bytes are there or max_wait_ms has passed. An error in a partition, or an empty request, is answered at once. From v13 an unknown topic id gets UNKNOWN_TOPIC_ID.',
    async run(t) {
      const log = await t.topic()
      const send = (request: Draft<FetchRequest>) => inBackground(t.probe.send(log.leader, 'Fetch', request))
      let startedAt = t.time.now()
      has('a fetch that finds nothing', await t.time.outwait(log.fetch(0, { maxWaitMs: 1000 })), {
        error: 'NONE',
        offsets: [],
      })
      within('its wait in ms', t.time.now() - startedAt, { min: 950 })

      startedAt = t.time.now()
      const waiting = send({ ...log.fetchRequest(0, { maxWaitMs: LONG_WAIT_MS }), minBytes: 500 })
      await log.append(['small'])
      await t.time.isHeld('a fetch with less than min_bytes to read', waiting)
      await log.append(['l'.repeat(500)])
      const data = (await t.time.outwait(waiting)).responses[0]?.partitions[0]?.records
      equal(
        'the records once there are enough',
        readBatches(present('the data', data)).flatMap(recordsOf).length,
        2,
      )
      has('a fetch out of range', await t.time.outwait(log.fetch(99, { maxWaitMs: LONG_WAIT_MS })), {
        error: 'OFFSET_OUT_OF_RANGE',
      })
      await t.time.outwait(send({ maxWaitMs: LONG_WAIT_MS, minBytes: 1, topics: [] }))
      within('the time in ms for those three fetches', t.time.now() - startedAt, { max: LONG_WAIT_MS - 1000 })
      await t.part('topic ids', { apis: { Fetch: 13 } }, async () => {
        has(
          'an unknown topic id',
          await t.missingTopic(randomBytes(16).toString('base64url')).fetch(0, { version: 13 }),
          { error: 'UNKNOWN_TOPIC_ID' },
        )
      })
    },
  },
  {
    id: 'WIRE-15',
    title: 'Fetch sessions are optional but strict',
    rule: 'Epoch -1 gets no session. Epoch 0 asks for one, which a broker may decline with id 0. In a session, a request need list only changes, and a wrong epoch gets INVALID_FETCH_SESSION_EPOCH. An unknown id gets FETCH_SESSION_ID_NOT_FOUND.',
    needs: { apis: { Fetch: 7 } },
    async run(t) {
      const log = await t.topic()
      const send = async (
        request: Draft<FetchRequest>,
      ): Promise<{ error: string; sessionId: number; batches: number }> => {
        const { errorCode, sessionId, responses } = await t.probe.send(log.leader, 'Fetch', request)
        return {
          error: errorName(errorCode),
          sessionId,
          batches: readBatches(responses[0]?.partitions[0]?.records ?? Buffer.alloc(0)).length,
        }
      }
      has('epoch -1', await send({ ...log.fetchRequest(0), sessionEpoch: -1 }), {
        error: 'NONE',
        sessionId: 0,
      })
      // No live session has this epoch, so a clash of ids cannot disturb another client.
      has('an unknown session', await send({ sessionId: 0x7e57_1d00, sessionEpoch: 2 ** 31 - 2 }), {
        error: 'FETCH_SESSION_ID_NOT_FOUND',
      })
      const { error, sessionId } = await send({ ...log.fetchRequest(0), sessionEpoch: 0 })
      equal('epoch 0', error, 'NONE')
      if (sessionId === 0) return
      await log.append(['new'])
      has('a request that lists nothing', await send({ sessionId, sessionEpoch: 1 }), {
        error: 'NONE',
        batches: 1,
      })
      has('a wrong epoch', await send({ sessionId, sessionEpoch: 7 }), {
        error: 'INVALID_FETCH_SESSION_EPOCH',
      })
      await send({ sessionId, sessionEpoch: -1 })
    },
  },
  {
    id: 'WIRE-16',
    title: 'An idempotent retry is stored once',
    rule: "A retry of one of a producer's last five batches gets the original offset and appends nothing. A gap in the sequence, or a new epoch that does not start at 0, gets OUT_OF_ORDER_SEQUENCE_NUMBER.",
    needs: { apis: { InitProducerId: true } },
    async run(t) {
      const [log, producer] = [await t.topic(), await new Producer(t.probe).init()]
      const batch = (sequence: number): Buffer => log.batch([`record ${sequence}`], producer.stamp(sequence))
      const outOfOrder = { error: 'OUT_OF_ORDER_SEQUENCE_NUMBER' } as const
      await log.append(...[0, 1, 2, 3, 4, 5].map(batch))
      for (const sequence of [5, 1])
        equal(`a retry of batch ${sequence}`, await log.produce(batch(sequence)), {
          error: 'NONE',
          offset: sequence,
        })
      has('a retry of the sixth-last batch', await log.produce(batch(0)), outOfOrder)
      has('a gap', await log.produce(batch(7)), outOfOrder)
      producer.producerEpoch++
      has('a new epoch that goes on counting', await log.produce(batch(6)), outOfOrder)
      equal('a new epoch from 0', await log.produce(batch(0)), { error: 'NONE', offset: 6 })
    },
  },
]
