export type {
  Acl,
  AclFilter,
  AclOperation,
  AclResourceType,
  Assignment,
  AssignmentInput,
  Assignor,
  ConsistentHashAssignorOptions,
  ConsumerRecord,
  GroupMember,
  JoiningMember,
  KafkaErrorCode,
  Logger,
  NewAcl,
  Position,
  RecordHeader,
  SaslMechanism,
  SaslSession,
  TopicPartition,
} from '@tidemark/shared'
export {
  consistentHashAssignor,
  cooperativeStickyAssignor,
  KafkaError,
  rangeAssignor,
  roundRobinAssignor,
  stickyAssignor,
} from '@tidemark/shared'
export type { Admin } from './admin/admin.ts'
export type { ConfigEntry, ConfigResource } from './admin/configs.ts'
export type { ClusterDescription } from './admin/describe-cluster.ts'
export type { GroupDescription, GroupListing, GroupMemberDescription } from './admin/groups.ts'
export type { LagOptions, PartitionLag } from './admin/lag.ts'
export { type LagTotal, totalLag } from './admin/lag-total.ts'
export type { ResetOffset, ResetTarget } from './admin/offsets.ts'
export type { NewReassignment, Reassignment } from './admin/reassignments.ts'
export type { NewPartitions, NewTopic, TopicDescription } from './admin/topics.ts'
export type { UnblockOptions, UnblockResult } from './admin/unblock.ts'
export type { CallOptions } from './async/signals.ts'
export { type Client, createClient } from './client.ts'
export type { ClientOptions } from './cluster/client-options.ts'
export type { ListedOffset } from './cluster/list-offsets.ts'
export type {
  Consumer,
  ConsumerEvents,
  ConsumerHealth,
  ConsumerMetrics,
  GroupMetadata,
  PartitionMetrics,
  SeekTarget,
  Stall,
} from './consumer/api/consumer.ts'
export type { ConsumerOptions, RebalanceCallback } from './consumer/api/consumer-options.ts'
export { DeserializationError } from './consumer/api/deserialize.ts'
export { header, positionAfter } from './consumer/api/record-access.ts'
export type { JoinedGroup } from './consumer/group/membership.ts'
export type {
  PipeOptions,
  PollOptions,
  PullConsumer,
  PullConsumerOptions,
} from './consumer/pull/pull-consumer.ts'
export type { Ordering } from './consumer/push/dispatch/key-scheduler.ts'
export type { Ledger, LedgerContext, OpenLedger, RecordClaim } from './consumer/push/exactly-once/ledger.ts'
export type {
  OutputContext,
  OutputHandlers,
  TransactionOptions,
} from './consumer/push/exactly-once/options.ts'
export type {
  BatchContext,
  HandlerContext,
  PartitionProgress,
  PushConsumer,
  PushConsumerEvents,
  PushConsumerMetrics,
} from './consumer/push/push-consumer.ts'
export type {
  ExactlyOnceOptions,
  LedgerOptions,
  PushConsumerOptions,
  RecordOptions,
} from './consumer/push/push-options.ts'
export type { WorkerOptions } from './consumer/push/workers/worker-pool.ts'
export type {
  ReturnedRecords,
  ShareConsumer,
  ShareConsumerEvents,
  ShareConsumerMetrics,
  ShareDelivery,
  SharePollOptions,
  SharePullConsumer,
} from './consumer/share/share-consumer.ts'
export type { ShareConsumerOptions, ShareOptions, ShareRetryOptions } from './consumer/share/share-options.ts'
export type { MetricsRecorder } from './metrics/recorder.ts'
export type { SaslOptions, TokenEndpointOptions } from './network/sasl-options.ts'
export { tokenEndpointSasl } from './network/token-endpoint-sasl.ts'
export type { ProducerMetrics } from './producer/ledger.ts'
export type { Partitioner } from './producer/partitioners.ts'
export type { Producer, RecordSink } from './producer/producer.ts'
export type { ProducerOptions } from './producer/producer-options.ts'
export type { ProducerRecord, Receipt } from './producer/producer-record.ts'
export { SendManyError } from './producer/receiver.ts'
export type { DeadLetter, ListDeadLettersOptions } from './retry/dead-letters.ts'
export { giveUp, retryAfter } from './retry/handler-verdict.ts'
export type { ReplayDeadLettersOptions } from './retry/replay.ts'
export { type RetryOptions, ROCKETMQ_DELAYS_MS } from './retry/retry-policy.ts'
export type { Binding, Exchange, ExchangeOptions, RoutedMessage } from './routing/exchange.ts'
export { jsonSerde, msgpackSerde, stringSerde } from './serde/formats.ts'
export type {
  AvroSerdeOptions,
  JsonSchemaSerdeOptions,
  ProtobufSerdeOptions,
  RegistrySerdeOptions,
  SchemaReference,
  SchemaRegistryOptions,
} from './serde/registry/options.ts'
export { type SchemaRegistry, schemaRegistry } from './serde/registry/schema-registry.ts'
export type { Deserializer, Serde, SerdeContext, Serializer } from './serde/serde.ts'
export { validatedSerde } from './serde/validated.ts'
export { createProducer, type StandaloneClientOptions } from './standalone-producer.ts'
export { type CopiedOffset, type CopyOffsetsOptions, copyOffsets } from './stores/copy-offsets.ts'
export { type FileOffsetStoreOptions, fileOffsetStore } from './stores/file-store.ts'
export { memoryOffsetStore } from './stores/memory-store.ts'
export type {
  OffsetStore,
  OffsetStoreContext,
  OpenOffsetStore,
  StoredPosition,
} from './stores/offset-store.ts'
export { type ZooKeeperOffsetStoreOptions, zookeeperOffsetStore } from './stores/zookeeper-store.ts'
export type { Transaction } from './transaction/transaction.ts'
export type {
  TransactionalProducer,
  TransactionalProducerOptions,
} from './transaction/transactional-producer.ts'
export {
  type TopicSerdes,
  type TypedClient,
  type TypedProducerRecord,
  type TypedRecord,
  typedTopics,
} from './typed-topics.ts'
