import { authorizationCases } from './authorization.ts'
import type { BrokerCase } from './case-context.ts'
import { commitCases } from './commit.ts'
import { compactCases } from './compact.ts'
import { deleteCases } from './delete.ts'
import { expireCases } from './expire.ts'
import { fetchCases } from './fetch.ts'
import { joiningCases } from './group-joining.ts'
import { membershipCases } from './group-membership.ts'
import { listCases } from './list.ts'
import { nextCases } from './next.ts'
import { shareDeliveryCases } from './share-delivery.ts'
import { shareMembershipCases } from './share-membership.ts'
import { sharePositionCases } from './share-positions.ts'
import { storeCases } from './store.ts'
import { transactionLogCases } from './txn-log.ts'
import { transactionalOffsetCases } from './txn-offsets.ts'
import { framingCases } from './wire-framing.ts'
import { recordCases } from './wire-records.ts'

/** Every broker case, in the order of the catalogue. Ids are stable: a new case takes the next number of its group. */
export const BROKER_CASES: readonly BrokerCase[] = [
  ...commitCases,
  ...fetchCases,
  ...storeCases,
  ...compactCases,
  ...expireCases,
  ...deleteCases,
  ...joiningCases,
  ...membershipCases,
  ...nextCases,
  ...shareMembershipCases,
  ...shareDeliveryCases,
  ...sharePositionCases,
  ...transactionalOffsetCases,
  ...transactionLogCases,
  ...listCases,
  ...authorizationCases,
  ...[...framingCases, ...recordCases].sort((a, b) => a.id.localeCompare(b.id)),
]
