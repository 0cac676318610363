import { BROKER_CASES } from './cases/broker/index.ts'
import { describeNeeds } from './cases/broker/needs.ts'

/** A case as the catalogue lists it. */
export interface CatalogueEntry {
  id: string
  title: string
  rule: string
  /** What the target must offer, or else the case is skipped. */
  needs: string[]
}

/** Lists the broker cases without running them. */
export function listBrokerCases(): CatalogueEntry[] {
  return BROKER_CASES.map(({ id, title, rule, needs }) => ({ id, title, rule, needs: describeNeeds(needs) }))
}
