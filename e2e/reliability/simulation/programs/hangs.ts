import { TIMES } from '../scenario.ts'
import type { Instance } from '../world/service.ts'

/** How long this call of the program's code hangs, which is mostly 0. */
export function hangMs({ world, dice, process }: Instance, what: string, probability: number): number {
  if (world.healed || !world.scenario.hangs || !dice.chance(probability)) return 0
  const durationMs = TIMES.hangMs + dice.int(0, 2000)
  world.history.count(`hung ${what}`)
  world.history.note(process.name, `has a ${what} hang for ${durationMs} ms`)
  return durationMs
}
