import { KafkaError, type OffsetStore, type Position, type TopicPartition } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import type { Instance } from '../world/service.ts'
import { hangMs } from './hangs.ts'

/** A durable store of the program's own. It takes time, and now and then fails or hangs, also after it has saved. */
export function outsideStore(instance: Instance, audience: string): OffsetStore | undefined {
  const { world, process, dice, service } = instance
  const { history, scenario, runtime, table } = world
  if (scenario.outsideStore === null) return undefined

  async function falter(action: 'load' | 'save'): Promise<void> {
    await process.sleep(hangMs(instance, 'store', action === 'load' ? 0.15 : 0.03) || dice.int(1, 10))
    if (world.healed || scenario.clean || !dice.chance(0.05)) return
    history.count('store failure')
    const outcomeUnknown = action === 'save'
    throw new KafkaError('OFFSET_STORE_FAILED', 'The store is down', { retriable: true, outcomeUnknown })
  }

  function kept(position: Position): Position {
    const { topic, partition, nextOffset, metadata } = position
    return scenario.outsideStore === 'bare' ? { topic, partition, nextOffset, metadata } : position
  }

  return {
    scope: scenario.sharedStore ? 'shared' : 'instance',
    open({ groupId }) {
      const rowOf = (place: TopicPartition): string =>
        `${scenario.sharedStore ? groupId : service} ${partitionKey(place)}`
      return {
        async load(places) {
          await falter('load')
          return places.flatMap((place) => table.get(rowOf(place)) ?? [])
        },
        async save(positions) {
          for (const position of positions) {
            table.set(rowOf(position), kept(position))
            history.commits.push({ ...position, audience, atMs: runtime.clock.now() })
          }
          await falter('save')
        },
      }
    },
  }
}
