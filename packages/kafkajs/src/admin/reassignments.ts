import { KafkaError } from '@tidemark/client'
import { groupByTopic, mapBounded } from '@tidemark/shared'
import type { Link } from '../connection/link.ts'
import { checkList, checkName, checkPartition, demand } from '../errors/arguments.ts'
import {
  KafkaJSAggregateError,
  KafkaJSAlterPartitionReassignmentsError,
  KafkaJSProtocolError,
} from '../errors/classes.ts'
import { translate } from '../errors/translate.ts'
import type { ReassignmentAdmin } from './shapes.ts'

function checkTopics<Item extends { topic: string }>(topics: Item[]): readonly Item[] {
  const names = checkList('topics array', topics).map(({ topic }) => checkName('topic name', topic))
  demand(
    new Set(names).size === names.length,
    'Invalid topics array, it cannot have multiple entries for the same topic',
  )
  return topics
}

export function reassignmentAdmin(link: Link): ReassignmentAdmin {
  return {
    alterPartitionReassignments: ({ topics }) =>
      link.use(async ({ admin }) => {
        const moves = checkTopics(topics).flatMap(({ topic, partitionAssignment }) =>
          checkList('partitions array', partitionAssignment).map(({ partition, replicas }) => {
            const valid = checkList('replica assignment', replicas).every(
              (id) => Number.isInteger(id) && id >= 0,
            )
            demand(
              valid,
              `Invalid replica assignment: ${replicas} for topic: ${topic}. Replicas must be a non negative number`,
            )
            return { topic, partition: checkPartition(partition), replicas }
          }),
        )
        // kafkajs reports every partition that is refused, where the engine throws for the first.
        const errors: KafkaJSAlterPartitionReassignmentsError[] = []
        await mapBounded(moves, {}, (move) =>
          admin.reassignPartitions([move]).catch((cause: unknown) => {
            const error = translate(cause)
            if (!(cause instanceof KafkaError && error instanceof KafkaJSProtocolError)) throw error
            const refusal = new KafkaJSAlterPartitionReassignmentsError(error, cause.topic, cause.partition)
            if (cause.partition === undefined) throw refusal
            errors[moves.indexOf(move)] = refusal
          }),
        )
        if (errors.length > 0)
          throw new KafkaJSAggregateError('Errors altering partition reassignments', errors.flat())
      }),

    listPartitionReassignments: ({ topics }) =>
      link.use(async ({ admin }) => {
        const asked = topics
          ? checkTopics(topics).flatMap(({ topic, partitions }) =>
              [...new Set(checkList('partition array', partitions))].map((each) => ({
                topic,
                partition: checkPartition(each),
              })),
            )
          : undefined
        return {
          topics: groupByTopic(await admin.listReassignments(asked)).map(([topic, moving]) => ({
            name: topic,
            topic,
            partitions: moving.map(({ partition, replicas, adding, removing }) => ({
              partition,
              partitionIndex: partition,
              replicas,
              addingReplicas: adding,
              removingReplicas: removing,
            })),
          })),
        }
      }),
  }
}
