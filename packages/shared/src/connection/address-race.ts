import type { KafkaError } from '../errors/kafka-error.ts'
import type { Clock } from '../runtime/clock.ts'
import { hedge } from '../runtime/hedge.ts'
import { isUnreachable } from './diagnosis.ts'

/** An address that takes longer than this is not waited for alone: the next is tried too. */
const NEXT_ADDRESS_AFTER_MS = 500

interface Trial {
  ready(): Promise<unknown>
  close(): void
}

interface Race {
  clock: Clock
  /** Every address is tried within this time. */
  timeoutMs: number
  /** The turn passes to the address after this one, so that repeated failures reach every address. */
  failedIp: string | undefined
  signal: AbortSignal
}

/**
 * Tries the addresses of one name, gives the first trial that becomes ready, and closes the others. Node's own race
 * ends at an open socket, which a balancer with no broker behind it grants too, and abandons an address that is slow.
 */
export async function raceAddresses<T extends Trial>(
  ips: readonly string[],
  start: (ip: string) => T,
  { clock, timeoutMs, failedIp, signal }: Race,
): Promise<T> {
  const trials = new Set<T>()
  const endTrials = (): void => {
    for (const trial of trials) trial.close()
  }
  const attempt = async (ip: string): Promise<T> => {
    const trial = start(ip)
    trials.add(trial)
    await trial.ready()
    return trial
  }
  const first = failedIp === undefined ? 0 : ips.indexOf(failedIp) + 1
  const ordered = [...ips.slice(first), ...ips.slice(0, first)]
  const afterMs = Math.min(NEXT_ADDRESS_AFTER_MS, timeoutMs / (ips.length + 1))
  signal.addEventListener('abort', endTrials)
  try {
    const winner = await hedge(clock, ordered, attempt, { afterMs, signal })
    trials.delete(winner)
    return winner
  } catch (failures) {
    // A refusal says more than a wrong answer, and that says more than an address where nothing listens.
    const errors = failures as KafkaError[]
    throw (
      errors.find((error) => !error.retriable) ?? errors.find((error) => !isUnreachable(error)) ?? errors[0]
    )
  } finally {
    signal.removeEventListener('abort', endTrials)
    endTrials()
  }
}
