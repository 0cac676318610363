import type { Needs } from './needs.ts'

/** The session of a member that a case lets lapse: Kafka's default minimum. */
export const SESSION_MS = 6000
export const SHORT_SESSIONS: Needs = { settings: { 'group.min.session.timeout.ms': { max: SESSION_MS } } }

export const TRANSACTIONS: Needs['apis'] = { InitProducerId: true, AddPartitionsToTxn: true, EndTxn: true }
export const OFFSETS_IN_TRANSACTIONS: Needs['apis'] = {
  InitProducerId: true,
  TxnOffsetCommit: true,
  OffsetFetch: 7,
}
export const CONSUMER_PROTOCOL: Needs = {
  apis: { ConsumerGroupHeartbeat: true },
  features: { 'group.version': 1 },
}
export const MOVABLE_LEADER: Needs = { nodes: 2, controls: ['moveLeader'] }
