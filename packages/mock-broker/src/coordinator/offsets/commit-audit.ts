import { KafkaError, type Logger, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { Partition } from '../../cluster/topic.ts'
import type { Caller } from '../caller.ts'

const MAX_FINDINGS = 1000
const MAX_FINDINGS_IN_MESSAGE = 10

interface FoundCommit extends TopicPartition {
  groupId: string
  /** Null if the commit did not come from a member of the group. */
  memberId: string | null
  clientId: string
  /** The client's `host:port`. */
  clientAddress: string
  nextOffset: bigint
  /** The finding as a sentence. */
  message: string
}

/** A commit that Kafka accepts, and the mock too, but that points to a bug in the consumer. */
export type CommitFinding =
  | (FoundCommit & { kind: 'backwards-commit'; previousNextOffset: bigint })
  | (FoundCommit & { kind: 'commit-past-log-end'; logEndOffset: bigint })
  | (FoundCommit & { kind: 'unowned-partition-commit' })

export interface ReviewedCommit {
  readonly groupId: string
  readonly memberId: string | null
  readonly caller: Caller
  readonly partition: Partition
  readonly nextOffset: bigint
  readonly previousNextOffset: bigint | null
  readonly owned: boolean
  readonly transactional: boolean
}

/** Warns of suspicious commits, and keeps the first of them: those are the cause, and the rest often follow. */
export class CommitAudit {
  readonly #logger: Logger
  #findings: CommitFinding[] = []
  #count = 0

  constructor(logger: Logger) {
    this.#logger = logger
  }

  review(commit: ReviewedCommit): void {
    const { nextOffset, previousNextOffset } = commit
    if (previousNextOffset !== null && nextOffset < previousNextOffset) {
      const found = describe(commit, `which moves it backwards from ${previousNextOffset}`)
      // With neither a member nor a transaction this is how an operator resets a group, so it is no finding.
      const deliberate = commit.memberId === null && !commit.transactional
      this.#report({ kind: 'backwards-commit', ...found, previousNextOffset }, !deliberate)
    }
    const logEndOffset = commit.partition.log.endOffset
    if (nextOffset > logEndOffset) {
      const found = describe(commit, `which is past the log end at ${logEndOffset}`)
      this.#report({ kind: 'commit-past-log-end', ...found, logEndOffset }, true)
    }
    if (!commit.owned) {
      const found = describe(commit, `a partition that member "${commit.memberId}" does not own`)
      this.#report({ kind: 'unowned-partition-commit', ...found }, true)
    }
  }

  findings(): CommitFinding[] {
    return this.#findings.map((finding) => ({ ...finding }))
  }

  clear(): void {
    this.#findings = []
    this.#count = 0
  }

  assertNone(): void {
    if (this.#count === 0) return
    const lines = this.#findings.slice(0, MAX_FINDINGS_IN_MESSAGE).map(({ message }) => `- ${message}`)
    if (this.#count > lines.length) lines.push(`- and ${this.#count - lines.length} more`)
    const title = `The mock broker saw ${this.#count} suspicious commit${this.#count === 1 ? '' : 's'}:`
    throw new KafkaError('SUSPICIOUS_COMMIT', [title, ...lines].join('\n'))
  }

  #report(finding: CommitFinding, keep: boolean): void {
    const { message, ...fields } = finding
    this.#logger.warn(fields, message)
    if (keep && this.#count++ < MAX_FINDINGS) this.#findings.push(finding)
  }
}

function describe(
  { groupId, memberId, caller, partition, nextOffset }: ReviewedCommit,
  problem: string,
): FoundCommit {
  const client = `Client "${caller.clientId}" at ${caller.address}`
  return {
    groupId,
    topic: partition.topic,
    partition: partition.partition,
    nextOffset,
    memberId,
    clientId: caller.clientId,
    clientAddress: caller.address,
    message: `${client} committed offset ${nextOffset} for ${partitionKey(partition)} in group "${groupId}", ${problem}`,
  }
}
