// All that passes between a member and its heartbeat. Neither side counts on prompt delivery, only on order.
import type { KafkaError } from '@tidemark/shared'

export interface HeartbeatSettings {
  protocol: 'classic' | 'consumer'
  groupId: string
  instanceId: string | null
  rack: string | null
  serverAssignor: string | null
  sessionTimeoutMs: number
  heartbeatIntervalMs: number
  rebalanceTimeoutMs: number
  maxPollIntervalMs: number
}

/** A partition as the consumer protocol names it. A recreated topic's partitions are other slots. */
export interface Slot {
  topicId: string
  partition: number
}

/** What the heartbeat of each protocol is told to repeat, and what it makes of the coordinator's reply. */
export interface Protocols {
  classic: {
    order: { memberId: string; generation: number }
    answer: { rebalancing: boolean }
  }
  consumer: {
    /** It names no epoch: the heartbeat joins under a new `memberId`, and follows the epoch from there. */
    order: {
      memberId: string
      topics: string[]
      claimed: Slot[]
      /** The `serial` of the last answer that `claimed` takes into account. */
      heard: number
    }
    answer: {
      serial: number
      memberId: string
      epoch: number
      groupIntervalMs: number
      target: Slot[] | null
    }
  }
}

export type Protocol = keyof Protocols
export type Order<P extends Protocol> = Protocols[P]['order']
export type Answer<P extends Protocol> = Protocols[P]['answer']

export type Command<P extends Protocol> =
  /** Stands until the next one. Reports repeat `tag`, by which the member knows those that it has outlived. */
  | { kind: 'order'; order: Order<P>; tag: number }
  /** Withdraws the order. */
  | { kind: 'rest' }
  | { kind: 'beat'; when: 'now' | 'soon' }
  /** Stops beating and says goodbye, until that succeeds, is hopeless, or `close` comes. */
  | { kind: 'leave'; memberId: string }
  | { kind: 'close' }

export type Report<P extends Protocol> =
  /** `sentAtMs` is on the monotonic clock. */
  | { kind: 'answer'; tag: number; sentAtMs: number; answer: Answer<P> }
  | { kind: 'failure'; tag: number; error: KafkaError }
  /** The stand-in has become able to take over. */
  | { kind: 'standing-by' }
  /** An attempt to say goodbye failed, and another follows. */
  | { kind: 'leaving'; error: KafkaError }
  /** With an error, the heartbeat has given up. */
  | { kind: 'left'; error: KafkaError | null }

export function slotKey({ topicId, partition }: Slot): string {
  return `${topicId} ${partition}`
}
