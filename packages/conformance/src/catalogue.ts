import { CLIENT_FEATURES } from './adapters/client-adapter.ts'
import { BROKER_CASES } from './cases/broker/index.ts'
import { describeNeeds } from './cases/broker/needs.ts'
import { CLIENT_CASES } from './cases/client/index.ts'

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

/** Lists the client cases without running them. */
export function listClientCases(): CatalogueEntry[] {
  return CLIENT_CASES.map(({ id, title, rule, needs = [] }) => ({
    id,
    title,
    rule,
    needs: needs.map((feature) => CLIENT_FEATURES[feature]),
  }))
}
