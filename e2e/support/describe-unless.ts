import { describe } from 'vitest'

/** A suite that is skipped, with a warning, if there is a reason. */
export function describeUnless(reason: string | null, name: string, body: () => void): void {
  if (reason === null) {
    describe(name, body)
    return
  }
  console.warn(`SKIPPED "${name}": ${reason}`)
  describe.skip(name, body)
}
