import { groupByTopic } from '@tidemark/shared'
import type { TopicPartition, TopicPartitions, TopicSelection } from './shapes.ts'

/** What the program has paused. Unlike the engine's pauses, these outlast a rebalance, as in kafkajs. */
export class Pauses {
  /** `others` is the state of every partition of the topic that is not in `exceptions`. */
  readonly #topics = new Map<string, { others: boolean; exceptions: Set<number> }>()

  set(selection: readonly TopicSelection[], paused: boolean): void {
    for (const { topic, partitions } of selection) {
      const known = partitions && this.#topics.get(topic)
      const state = known ?? { others: paused && !partitions, exceptions: new Set<number>() }
      for (const partition of partitions ?? []) {
        if (state.others === paused) state.exceptions.delete(partition)
        else state.exceptions.add(partition)
      }
      this.#topics.set(topic, state)
    }
  }

  has({ topic, partition }: TopicPartition): boolean {
    const state = this.#topics.get(topic)
    return state !== undefined && state.others !== state.exceptions.has(partition)
  }

  among(assigned: readonly TopicPartition[]): TopicPartitions[] {
    const paused = groupByTopic(assigned.filter((each) => this.has(each)))
    return paused.map(([topic, entries]) => ({
      topic,
      partitions: entries.map(({ partition }) => partition),
    }))
  }
}
