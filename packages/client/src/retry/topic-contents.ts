// Tells Tidemark's topics from a user's of a like name by their records, since Kafka keeps no owner for a topic.
import {
  apis,
  type ConsumerRecord,
  decodeRecords,
  KafkaError,
  readBatches,
  type TopicPartition,
} from '@tidemark/shared'
import type { Cluster } from '../cluster/cluster.ts'
import { askLeaders } from '../cluster/leader-requests.ts'
import { type LogPoint, listOffsets } from '../cluster/list-offsets.ts'
import type { DeadlineOptions } from '../cluster/retry.ts'
import { groupInHeaders } from './headers.ts'
import { delayInName, retryTopicPattern } from './topic-names.ts'

const SAMPLED_PARTITIONS = 3
/** A broker sends a first batch whole, whatever its size. */
const SAMPLE_BYTES = 16 * 1024

/** What a sample of a topic holds. `'unreadable'` means that this user may not read the topic. */
export type Contents = 'copies' | 'others' | 'mixed' | 'unreadable'

type Place = TopicPartition & { offset: bigint }

/** Looks at the oldest and the newest records of each topic. One that shows no record is left out. */
export async function sampleTopics(
  cluster: Cluster,
  topics: readonly string[],
  options: DeadlineOptions,
): Promise<Map<string, Contents>> {
  const partitions = topics.flatMap((topic) =>
    (cluster.metadata.topic(topic)?.partitions ?? [])
      .filter(({ leader }) => leader !== null)
      .map(({ partition }) => ({ topic, partition })),
  )
  const placesAt = (at: LogPoint): Promise<Place[]> =>
    listOffsets(
      cluster,
      partitions.map((partition) => ({ ...partition, at })),
      options,
    )
  const [starts, ends] = await Promise.all([placesAt('earliest'), placesAt('latest')])
  const samples = new Map<string, Place[]>()
  for (const [index, first] of starts.entries()) {
    const last = { ...first, offset: (ends[index] as Place).offset - 1n }
    const places = samples.get(first.topic) ?? []
    if (last.offset >= first.offset && places.length < 2 * SAMPLED_PARTITIONS)
      samples.set(first.topic, [...places, first, last])
  }
  const found = new Map<string, Contents>()
  for (const [topic, places] of samples) {
    const contents = await contentsAt(cluster, places, options)
    if (contents !== null) found.set(topic, contents)
  }
  return found
}

async function contentsAt(
  cluster: Cluster,
  places: readonly Place[],
  options: DeadlineOptions,
): Promise<Contents | null> {
  try {
    const fetched = await Promise.all(places.map((place) => fetchAt(cluster, place, options)))
    const kinds = new Set(places.flatMap((place, index) => kindsIn(fetched[index] ?? null, place)))
    return kinds.size > 1 ? 'mixed' : ([...kinds][0] ?? null)
  } catch (error) {
    if (error instanceof KafkaError && error.code === 'TOPIC_AUTHORIZATION_FAILED') return 'unreadable'
    throw error
  }
}

async function fetchAt(cluster: Cluster, place: Place, options: DeadlineOptions): Promise<Buffer | null> {
  const { topic, partition, offset } = place
  const request = {
    maxWaitMs: 0,
    minBytes: 0,
    maxBytes: SAMPLE_BYTES,
    topics: [{ topic, partitions: [{ partition, fetchOffset: offset, partitionMaxBytes: SAMPLE_BYTES }] }],
  }
  const [records = null] = await askLeaders(
    cluster,
    'look at the records',
    [place],
    async (leader, _, signal) => {
      const versions = { minVersion: 4, maxVersion: 12, signal }
      const { responses } = await cluster.general.request(leader, apis.Fetch, request, versions)
      return (responses[0]?.partitions ?? []).map(({ errorCode, records }) => ({
        topic,
        partition,
        errorCode,
        result: records,
      }))
    },
    options,
  )
  return records
}

function kindsIn(data: Buffer | null, place: Place): Contents[] {
  try {
    return (data === null ? [] : readBatches(data))
      .filter(({ control }) => !control)
      .flatMap((batch) => decodeRecords(batch, place))
      .filter(({ offset }) => offset >= place.offset)
      .map((record) => (isCopy(record) ? 'copies' : 'others'))
  } catch {
    // Tidemark can read what it wrote. Whoever consumes this topic hears what is wrong with it.
    return ['others']
  }
}

/** Groups may share a dead-letter topic, but a retry topic holds the copies of the group that it is named for. */
function isCopy({ topic, headers }: ConsumerRecord): boolean {
  const groupId = groupInHeaders(headers)
  return groupId !== null && (delayInName(topic) === null || retryTopicPattern(groupId).test(topic))
}
