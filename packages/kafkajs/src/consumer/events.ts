import type { ConnectionPayloads, EventNames, InstrumentationEvent } from '../connection/instrumentation.ts'
import type { TopicOffsets, TopicPartition } from './shapes.ts'

/** Partitions by topic. */
export type IMemberAssignment = Record<string, number[]>

export interface IBatchProcessEvent extends TopicPartition {
  batchSize: number
  firstOffset: string
  lastOffset: string
  highWatermark: string
  offsetLag: string
  offsetLagLow: string
}

interface Membership {
  groupId: string
  memberId: string
}

/** The payload of each of a consumer's events. */
export interface ConsumerPayloads extends ConnectionPayloads {
  GROUP_JOIN: Membership & {
    duration: number
    groupProtocol: string
    isLeader: boolean
    leaderId: string
    memberAssignment: IMemberAssignment
  }
  REBALANCING: Membership
  HEARTBEAT: Membership & { groupGenerationId: number }
  COMMIT_OFFSETS: Membership & { groupGenerationId: number; topics: TopicOffsets[] }
  FETCH_START: { nodeId: number }
  FETCH: { nodeId: number; numberOfBatches: number; duration: number }
  START_BATCH_PROCESS: IBatchProcessEvent
  END_BATCH_PROCESS: IBatchProcessEvent & { duration: number }
  STOP: null
  CRASH: { groupId: string; error: Error; restart: boolean }
  RECEIVED_UNSUBSCRIBED_TOPICS: Membership & {
    generationId: number
    assignedTopics: string[]
    topicsSubscribed: string[]
    topicsNotSubscribed: string[]
  }
}

export type ConsumerEvents = EventNames<'consumer', ConsumerPayloads>

type Event<Key extends keyof ConsumerPayloads> = InstrumentationEvent<ConsumerPayloads[Key]>
export type ConsumerGroupJoinEvent = Event<'GROUP_JOIN'>
export type ConsumerRebalancingEvent = Event<'REBALANCING'>
export type ConsumerHeartbeatEvent = Event<'HEARTBEAT'>
export type ConsumerCommitOffsetsEvent = Event<'COMMIT_OFFSETS'>
export type ConsumerFetchStartEvent = Event<'FETCH_START'>
export type ConsumerFetchEvent = Event<'FETCH'>
export type ConsumerStartBatchProcessEvent = Event<'START_BATCH_PROCESS'>
export type ConsumerEndBatchProcessEvent = Event<'END_BATCH_PROCESS'>
export type ConsumerCrashEvent = Event<'CRASH'>
/** Spelled as kafkajs spells it. */
export type ConsumerReceivedUnsubcribedTopicsEvent = Event<'RECEIVED_UNSUBSCRIBED_TOPICS'>
