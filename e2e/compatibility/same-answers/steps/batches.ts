// Record batches, some of them wrong in one way.
import { inspect } from 'node:util'
import { type BatchHeader, COMPRESSIONS, encodeBatch, type RecordInput, sealBatch } from '@tidemark/shared'
import type { World } from '../world.ts'

const HOUR_MS = 3_600_000
/** The time of ordinary records. It is far enough from now to be told from the brokers' own clocks. */
export const RECORD_TIME_MS = Math.floor(Date.now() / HOUR_MS - 5) * HOUR_MS

export type Writer = Pick<BatchHeader, 'producerId' | 'producerEpoch' | 'baseSequence' | 'transactional'> & {
  /** A plain batch in an epoch that its coordinator has not reached would make Kafka drop the next marker. */
  aheadOfCoordinator: boolean
}

export interface Batch {
  count: number
  /** Builds it with one broker's producer ids. */
  records(idOf: (standIn: bigint) => bigint): Buffer
}

export function randomBatch(world: World, writer?: Writer): Batch {
  const { dice } = world
  const noise = (length: number): Buffer => Buffer.from(Array.from({ length }, () => dice.int(0, 255)))
  const odd = [-1, Math.floor(RECORD_TIME_MS / 1000), RECORD_TIME_MS * 1000, RECORD_TIME_MS + 48 * HOUR_MS]
  const inputs = Array.from(
    { length: dice.int(1, 4) },
    (): RecordInput => ({
      key: world.mostly(`k${dice.int(0, 3)}`, null, ''),
      value: dice.chance(0.02) ? noise(3000) : world.mostly(`v${dice.int(0, 999)}`, null, ''),
      headers: dice.chance(0.1) ? [{ key: 'h', value: dice.pick(['x', null]) }] : [],
      timestampMs: dice.chance(0.03) ? dice.pick(odd) : RECORD_TIME_MS + dice.int(0, 50),
    }),
  )
  const compression = dice.chance(0.6) ? 'none' : dice.pick(COMPRESSIONS)
  const count = inputs.length
  const slips: Partial<BatchHeader>[] = [
    { baseOffset: 5n },
    { leaderEpoch: 7 },
    { lastOffsetDelta: count },
    { recordCount: count + 1 },
    { recordCount: count + 1, lastOffsetDelta: count },
    { recordCount: count - 1, lastOffsetDelta: count - 2 },
    { maxTimestampMs: RECORD_TIME_MS + 99 },
    { logAppendTime: true },
    { control: true },
    { baseSequence: -1 },
    ...(writer?.aheadOfCoordinator ? [] : [{ transactional: !writer?.transactional }]),
  ]
  const slip = dice.chance(0.08) ? dice.pick(slips) : {}
  const gap = dice.chance(0.02)
  const damages: ((bytes: Buffer) => Buffer)[] = [
    (bytes) => Buffer.concat([bytes, bytes]),
    (bytes) => Buffer.concat([bytes, bytes.subarray(0, 20)]),
    (bytes) => bytes.subarray(0, bytes.length - 3),
    (bytes) => bytes.subarray(0, 0),
    (bytes) => Buffer.from(bytes).fill(0, 17, 21),
    (bytes) => Buffer.from(bytes).fill(3, 16, 17),
  ]
  const damage = dice.chance(0.04) ? dice.pick(damages) : (bytes: Buffer) => bytes
  const batch: Batch = {
    count,
    records(idOf): Buffer {
      const identity = writer && { ...writer, producerId: idOf(writer.producerId) }
      const placed = gap ? inputs.map((input, index) => ({ ...input, offset: BigInt(2 * index) })) : inputs
      const built = encodeBatch(placed, { compression, ...identity })
      return damage(
        sealBatch(Buffer.from(built.bytes), { ...built, lastOffsetDelta: count - 1, ...slip }).bytes,
      )
    },
  }
  const times = inputs.map(({ timestampMs = 0 }) => timestampMs - RECORD_TIME_MS)
  const summary = { count, times, compression, gap, ...writer, ...slip, damage: damages.indexOf(damage) }
  Object.assign(batch.records, { [inspect.custom]: () => summary })
  return batch
}
