import { type Deserializer, KafkaError } from '@tidemark/client'
import { isUndecodable } from '../contents.ts'
import type { Instance } from '../world/service.ts'
import { hangMs } from './hangs.ts'

/** Decodes text, with the help of a registry that is sometimes down. An asynchronous one mostly has it cached. */
export function textSerde(instance: Instance): Deserializer<string> | undefined {
  const { world, dice, process } = instance
  const { scenario, history } = world
  if (scenario.serde === null) return undefined

  function decode(bytes: Buffer): string {
    const text = bytes.toString()
    if (isUndecodable(scenario, text)) {
      history.count('undecodable record')
      throw new Error('The bytes are not text')
    }
    if (!world.healed && dice.chance(scenario.failingHandlers / 4)) {
      history.count('registry outage')
      throw new KafkaError('TIMED_OUT', 'The registry is down', { retriable: true })
    }
    if (scenario.scribbles) bytes.fill('#')
    return text
  }

  return {
    deserialize(bytes) {
      if (scenario.serde === 'sync' || dice.chance(0.6)) return decode(bytes)
      return process.sleep(hangMs(instance, 'serde', 0.05) || dice.pick([0, 1, 30])).then(() => decode(bytes))
    },
  }
}
