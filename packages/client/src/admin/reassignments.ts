import {
  apis,
  comparePartitions,
  ErrorCode,
  groupByTopic,
  integer,
  type KafkaError,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { checkCall, checkPartitions, partitionEntries } from './arguments.ts'
import { controller, controllerTimeoutMs } from './controller.ts'

/** Where a partition's replicas are to be. */
export interface NewReassignment extends TopicPartition {
  /** Node ids, the preferred leader first. Null cancels the move that is under way. */
  replicas: readonly number[] | null
}

/** A move of replicas that is under way. */
export interface Reassignment extends TopicPartition {
  /** Every node that has a replica now, including those of `adding` and `removing`. */
  replicas: number[]
  adding: number[]
  removing: number[]
}

const movesSchema = v.array(
  v.strictObject({ ...partitionEntries, replicas: v.nullable(v.array(integer(0))) }),
)

export async function reassignPartitions(
  cluster: Cluster,
  moves: readonly NewReassignment[],
  options: CallOptions = {},
): Promise<void> {
  checkCall('reassignPartitions', { moves: [movesSchema, moves] }, options)
  checkPartitions('reassignPartitions', moves)
  const open = new Map(moves.map((move) => [partitionKey(move), move]))

  async function attempt(signal: AbortSignal): Promise<void> {
    const topics = groupByTopic([...open.values()]).map(([name, own]) => ({
      name,
      partitions: own.map(({ partition, replicas }) => ({ partitionIndex: partition, replicas })),
    }))
    const { errorCode, errorMessage, responses } = await cluster.general.request(
      await controller(cluster, signal),
      apis.AlterPartitionReassignments,
      { timeoutMs: controllerTimeoutMs(cluster), topics },
      { maxVersion: 1, signal },
    )
    if (errorCode !== ErrorCode.NONE) throw brokerError(errorCode, 'reassign partitions', { errorMessage })
    const errors: KafkaError[] = []
    for (const { name: topic, partitions } of responses) {
      for (const { partitionIndex: partition, ...result } of partitions) {
        if (result.errorCode === ErrorCode.NONE) open.delete(partitionKey({ topic, partition }))
        else errors.push(refusal({ topic, partition }, result))
      }
    }
    if (errors.length > 0) throw errors.find((error) => !error.retriable) ?? errors[0]
  }

  if (open.size > 0) await cluster.retry('reassign partitions', attempt, options)
}

export async function listReassignments(
  cluster: Cluster,
  partitions?: readonly TopicPartition[],
  options: CallOptions = {},
): Promise<Reassignment[]> {
  checkCall(
    'listReassignments',
    { partitions: [v.optional(v.array(v.object(partitionEntries))), partitions] },
    options,
  )
  checkPartitions('listReassignments', partitions ?? [])
  const topics =
    partitions &&
    groupByTopic(partitions).map(([name, own]) => ({
      name,
      partitionIndexes: own.map(({ partition }) => partition),
    }))

  async function attempt(signal: AbortSignal): Promise<Reassignment[]> {
    const response = await cluster.general.request(
      await controller(cluster, signal),
      apis.ListPartitionReassignments,
      { timeoutMs: controllerTimeoutMs(cluster), topics: topics ?? null },
      { maxVersion: 0, signal },
    )
    const { errorCode, errorMessage } = response
    if (errorCode !== ErrorCode.NONE) throw brokerError(errorCode, 'list reassignments', { errorMessage })
    return response.topics
      .flatMap(({ name, partitions: moving }) =>
        moving.map(({ partitionIndex, replicas, addingReplicas, removingReplicas }) => ({
          topic: name,
          partition: partitionIndex,
          replicas,
          adding: addingReplicas,
          removing: removingReplicas,
        })),
      )
      .sort(comparePartitions)
  }

  return cluster.retry('list reassignments', attempt, options)
}

function refusal(
  where: TopicPartition,
  { errorCode, errorMessage }: { errorCode: number; errorMessage: string | null },
): KafkaError {
  // The controller is never behind, so its word on a missing partition is final.
  const retriable = errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ? false : undefined
  return brokerError(errorCode, `reassign ${partitionKey(where)}`, { ...where, errorMessage, retriable })
}
