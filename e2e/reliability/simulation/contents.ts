// What a record's value says about its fate. A value is its writer's name and a serial number.
import type { Scenario } from './scenario.ts'

/** The value of its `tag` header. */
export function tagOf(value: string): 'wanted' | 'unwanted' {
  return /[16]$/.test(value) ? 'unwanted' : 'wanted'
}

export function isFilteredOut({ program }: Scenario, value: string): boolean {
  return program.kind === 'push' && program.filter !== null && tagOf(value) === 'unwanted'
}

/** No handler ever succeeds with it. */
export function isPoison(scenario: Scenario, value: string): boolean {
  return mayFailForGood(scenario) && /[37]7$|\/7$/.test(value)
}

/** It kills every process that starts on it. */
export function isLethal({ program }: Scenario, value: string): boolean {
  return program.kind === 'share' && program.lethalRecords && /\/(5|25)$/.test(value)
}

/** No serde ever decodes it. */
export function isUndecodable(scenario: Scenario, value: string): boolean {
  return mayFailForGood(scenario) && /[159]3$/.test(value)
}

/** Not if that would stop the consumer for good. */
function mayFailForGood({ program, failingHandlers }: Scenario): boolean {
  return failingHandlers > 0 && (program.kind !== 'push' || program.whenExhausted !== 'stop')
}
