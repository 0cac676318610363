export type * from './admin/acl-shapes.ts'
export * from './admin/constants.ts'
export type * from './admin/shapes.ts'
export type {
  ConnectEvent,
  DisconnectEvent,
  InstrumentationEvent,
  RemoveInstrumentationEventListener,
  RequestEvent,
  RequestQueueSizeEvent,
  RequestTimeoutEvent,
} from './connection/instrumentation.ts'
export type { BrokersFunction, KafkaConfig } from './connection/link.ts'
export {
  type LogEntry,
  type Logger,
  type LoggerEntryContent,
  type logCreator,
  logLevel,
} from './connection/logger.ts'
export type { RetryOptions } from './connection/retry.ts'
export type {
  AuthenticationProviderArgs,
  Authenticator,
  Mechanism,
  OauthbearerProviderResponse,
  SASLMechanism,
  SASLOptions,
  SaslAuthenticateArgs,
} from './connection/sasl.ts'
export type { ISocketFactory, ISocketFactoryArgs } from './connection/socket-factory.ts'
export {
  type Assigner,
  AssignerProtocol,
  type Assignment,
  type Cluster,
  type GroupMember,
  type GroupMemberAssignment,
  type GroupState,
  type ISerializer,
  type MemberAssignment,
  type MemberMetadata,
  type PartitionAssigner,
  PartitionAssigners,
} from './consumer/assigners.ts'
export type * from './consumer/events.ts'
export type * from './consumer/shapes.ts'
export * from './errors/classes.ts'
export * from './errors/never-thrown.ts'
export { Kafka } from './kafka.ts'
export * from './producer/partitioners.ts'
export * from './producer/shapes.ts'
