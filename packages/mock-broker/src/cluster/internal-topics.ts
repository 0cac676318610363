// The topics that the coordinators create for themselves.
import { OFFSETS_TOPIC } from '@tidemark/shared'
import type { BrokerConfig } from './broker-config.ts'
import { type InternalTopicName, SHARE_STATE_TOPIC, TRANSACTIONS_TOPIC } from './topic.ts'

const SETTING_PREFIXES = {
  [OFFSETS_TOPIC]: 'offsets.topic',
  [TRANSACTIONS_TOPIC]: 'transaction.state.log',
  [SHARE_STATE_TOPIC]: 'share.coordinator.state.topic',
} as const

export function internalTopicSpec(
  name: InternalTopicName,
  config: BrokerConfig,
): { name: string; partitions: number; replicationFactor: number; overrides: Map<string, string> } {
  const overrides = {
    [OFFSETS_TOPIC]: {
      'cleanup.policy': 'compact',
      'compression.type': 'producer',
      'segment.bytes': config['offsets.topic.segment.bytes'],
    },
    [TRANSACTIONS_TOPIC]: {
      'cleanup.policy': 'compact',
      'min.insync.replicas': config['transaction.state.log.min.isr'],
      'segment.bytes': config['transaction.state.log.segment.bytes'],
    },
    [SHARE_STATE_TOPIC]: {
      'cleanup.policy': 'delete',
      'compression.type': 'producer',
      'min.insync.replicas': config['share.coordinator.state.topic.min.isr'],
      'retention.ms': -1,
      'segment.bytes': config['share.coordinator.state.topic.segment.bytes'],
    },
  }[name]
  return {
    name,
    partitions: config[`${SETTING_PREFIXES[name]}.num.partitions`],
    replicationFactor: config[`${SETTING_PREFIXES[name]}.replication.factor`],
    overrides: new Map(Object.entries(overrides).map(([setting, value]) => [setting, String(value)])),
  }
}
