import type { ClientCase } from './client-context.ts'
import { commitCases } from './commits.ts'
import { logCases } from './logs.ts'
import { membershipCases } from './membership.ts'
import { positionCases } from './positions.ts'
import { producingCases } from './producing.ts'
import { resourceCases } from './resources.ts'

/** Every client case, in the order of the catalogue: the CLIENT rules, and then the faults met in the field. */
export const CLIENT_CASES: readonly ClientCase[] = [
  ...commitCases,
  ...positionCases,
  ...logCases,
  ...membershipCases,
  ...producingCases,
  ...resourceCases,
].sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }))
