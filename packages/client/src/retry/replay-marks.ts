// The records of a replay log, and the offsets that they add up to. No I/O.
import {
  type ConsumerRecord,
  comparePartitions,
  KafkaError,
  type OffsetRange,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { Span } from './read-spans.ts'

/** Version 1 was the committed offset of a group, and had no records. */
const VERSION = 2

/** Says that no letter of the group in this span waits any more. */
export interface Mark extends Span {
  /** Null before Kafka 2.8. */
  readonly topicId: string | null
  readonly markedAtMs: number
  /** Whether its letters were given up, and not delivered. */
  readonly discarded?: boolean
}

const offset = v.pipe(
  v.string(),
  v.regex(/^\d{1,19}$/),
  v.transform((digits) => BigInt(digits)),
)
const recordValue = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    version: v.literal(VERSION),
    discarded: v.optional(v.boolean()),
    spans: v.array(
      v.object({
        topic: v.string(),
        topicId: v.nullable(v.string()),
        partition: v.number(),
        from: offset,
        to: offset,
      }),
    ),
  }),
)

export function encodeMarks(
  spans: readonly Span[],
  idOf: (topic: string) => string | null,
  discarded = false,
): string {
  return JSON.stringify({
    version: VERSION,
    ...(discarded ? { discarded } : {}),
    spans: merged(spans).map(({ topic, partition, from, to }) => ({
      topic,
      topicId: idOf(topic),
      partition,
      from: String(from),
      to: String(to),
    })),
  })
}

/** Throws for what it cannot read, since passing over a mark would replay its letters again. */
export function decodeMarks({ topic, partition, offset, timestampMs, value }: ConsumerRecord): Mark[] {
  const parsed = v.safeParse(recordValue, value?.toString())
  if (parsed.success) {
    const { version, spans, ...kind } = parsed.output
    return spans.map((span) => ({ ...span, ...kind, markedAtMs: timestampMs }))
  }
  const message =
    `Cannot tell which dead letters were replayed: the record at offset ${offset} of "${topic}" is no replay ` +
    `mark of version ${VERSION}. If a later release of Tidemark wrote it, use that release`
  throw new KafkaError('MALFORMED_MESSAGE', message, { topic, partition, offset })
}

/** The offsets that some spans cover. */
export class Coverage {
  readonly #spans = new Map<string, Span[]>()

  constructor(spans: readonly Span[]) {
    for (const span of merged(spans)) {
      const key = partitionKey(span)
      if (this.#spans.get(key)?.push(span) === undefined) this.#spans.set(key, [span])
    }
  }

  /** The first offset from `offset` on that is not covered. */
  nextOpen(place: TopicPartition, offset: bigint): bigint {
    const spans = this.#spans.get(partitionKey(place)) ?? []
    let [low, high] = [0, spans.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      const { from, to } = spans[middle] as Span
      if (offset < from) high = middle
      else if (offset >= to) low = middle + 1
      else return to
    }
    return offset
  }

  /** Ascending, and apart from each other. */
  rangesOf(place: TopicPartition): OffsetRange[] {
    return (this.#spans.get(partitionKey(place)) ?? []).map(({ from, to }) => ({ start: from, end: to }))
  }

  has(letter: TopicPartition & { offset: bigint }): boolean {
    return this.nextOpen(letter, letter.offset) > letter.offset
  }
}

/** Sorted, with those that touch or overlap joined. */
function merged(spans: readonly Span[]): Span[] {
  const joined: Span[] = []
  for (const span of spans.toSorted((a, b) => comparePartitions(a, b) || Number(a.from - b.from))) {
    const last = joined.at(-1)
    if (last === undefined || comparePartitions(last, span) !== 0 || last.to < span.from)
      joined.push({ ...span })
    else if (span.to > last.to) last.to = span.to
  }
  return joined
}
