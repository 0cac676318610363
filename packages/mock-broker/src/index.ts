export type { ApiName, ConsumerRecord, KafkaErrorCode, Logger, NewAcl } from '@tidemark/shared'
export { KafkaError } from '@tidemark/shared'
export { type BrokerConfigInput, isBrokerSetting } from './cluster/broker-config.ts'
export type { MockClusterOptions, MockTopicConfig, MockTopicOptions } from './cluster-options.ts'
export type { MockControlOptions } from './control/control-options.ts'
export type {
  RemoteFault,
  RemoteHold,
  RemoteMockCluster,
  RemoteMockNode,
  RemoteMockOptions,
  RemoteReadOptions,
} from './control/remote-cluster.ts'
export { connectMockCluster } from './control/remote-cluster.ts'
export type { RemoteMockGroup } from './control/remote-group.ts'
export type { CommitFinding } from './coordinator/offsets/commit-audit.ts'
export type { Fault, FaultAction, FaultMatch, FaultPhase, Hold } from './faults/faults.ts'
export type { JournalEntry } from './faults/journal.ts'
export type { MockRequest, RequestMatch } from './faults/request-match.ts'
export type { MockDelivery } from './inspect/deliveries.ts'
export type { MockGroup } from './inspect/group.ts'
export type { MockGroupDescription, MockGroupMember, MockGroupState } from './inspect/group-description.ts'
export type { MockGroupLogEntry } from './inspect/group-log.ts'
export type { ReadOptions, WaitForRecordsOptions } from './inspect/records.ts'
export type { AppendedRecord, AppendOptions, SeedRecord } from './inspect/seed.ts'
export type { MockPartition, MockTopic } from './inspect/topics.ts'
export type { WaitOptions } from './inspect/wait.ts'
export type { MockCluster, MockNode, MoveLeaderOptions } from './mock-cluster.ts'
export type { MockListenerOptions } from './server/listener-options.ts'
export type {
  MockSaslOptions,
  SaslMechanismName,
  TokenValidator,
  TokenVerdict,
} from './server/sasl/sasl-options.ts'
export { startMockCluster } from './start-mock-cluster.ts'
