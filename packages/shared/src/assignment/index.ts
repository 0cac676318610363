export type {
  Assignment,
  AssignmentInput,
  Assignor,
  GroupMember,
  JoiningMember,
  SyncAssignor,
} from './assignor.ts'
export { type ConsistentHashAssignorOptions, consistentHashAssignor } from './consistent-hash.ts'
export {
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
  type MemberAssignment,
  type Subscription,
} from './consumer-protocol.ts'
export { rangeAssignor } from './range.ts'
export { roundRobinAssignor } from './round-robin.ts'
export { cooperativeStickyAssignor, stickyAssignor } from './sticky.ts'
export { runAssignor, validateAssignment } from './validate.ts'
