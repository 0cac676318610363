import { isDeepStrictEqual } from 'node:util'
import { decodeAssignment } from '@tidemark/shared'
import { type AdapterSettings, CLIENT_FEATURES, type ClientFeature } from '../../adapters/client-adapter.ts'
import { type Call, ClientProcess } from '../../harness/client-process.ts'
import type { Launch } from '../../harness/launch.ts'
import { Gate, Wire } from '../../harness/wire.ts'
import { leaveRequest } from '../../probe/classic-member.ts'
import type { Group } from '../../probe/group.ts'
import type { Partition } from '../../probe/partition.ts'
import type { Probe } from '../../probe/probe.ts'
import type { CaseDescription } from '../../run/run-cases.ts'
import type { Trace } from '../../run/trace.ts'
import { equal, Mismatch, show, Unsupported } from '../../run/verdict.ts'
import { CaseContext } from '../broker/case-context.ts'

export interface ClientCase extends CaseDescription {
  needs?: ClientFeature[]
  /** Set if it waits for one of the client's timers, so that it starts early. */
  slow?: boolean
  run(t: ClientContext): Promise<void>
}

/** A new topic and a new group. */
export interface Scene {
  group: Group
  /** The first partition. */
  log: Partition
  logs: [Partition, Partition, ...Partition[]]
}

/** The client under test, and how to run it. */
export interface Subject {
  launch: Launch
  features: readonly ClientFeature[]
  waitTimeoutMs: number
}

/** Short timers keep cases quick. The session stays long, so that a busy machine expires nobody. */
const USUAL_SETTINGS = {
  startFrom: 'earliest',
  autoCommit: true,
  isolation: 'read_committed',
  sessionTimeoutMs: 30_000,
  heartbeatIntervalMs: 500,
  commitIntervalMs: 500,
  fetchMaxWaitMs: 250,
} as const

/** The least that Kafka allows by default. */
export const SHORT_SESSION_MS = 6000
/** No timer commit happens within a case. */
export const RARE_COMMITS = { commitIntervalMs: 600_000 }
export const MANUAL_COMMITS = { autoCommit: false }

const MAX_POLL_MS = 160

/** The offsets from `from` up to, and not including, `to`. */
export function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index)
}

/** Appends one batch of records to each partition. */
export async function fill(logs: Partition | Partition[], count: number): Promise<void> {
  await Promise.all([logs].flat().map((log) => log.append(range(0, count).map(String))))
}

/** A client's process, with the proxy through which it reaches the cluster. */
export class Member extends ClientProcess {
  readonly wire: Wire
  readonly label: string
  /** Whether its stopping fails the case. */
  mustLive = true

  constructor(launch: Launch, wire: Wire, label: string) {
    super(launch)
    this.wire = wire
    this.label = label
  }

  /** Keeps the handler busy with the record at this offset, in every partition, until the gate opens. */
  holdAt(heldOffset: number): Gate {
    const gate = new Gate()
    this.handler = ({ offset }) => (offset === heldOffset ? gate.pass() : undefined)
    return gate
  }

  /** The generations that it has joined. */
  generations(): number[] {
    return this.wire
      .seen('JoinGroup')
      .flatMap(({ response }) => (response?.errorCode === 0 ? (response.generationId ?? []) : []))
  }

  /** The offsets that it has had stored, in order. */
  storedOffsets(): number[] {
    return this.wire
      .seen('OffsetCommit')
      .filter(({ response }) =>
        response?.topics?.every(({ partitions }) => partitions?.every(({ errorCode }) => !errorCode)),
      )
      .flatMap(({ request }) => request.topics.flatMap(({ partitions }) => partitions))
      .map(({ committedOffset }) => Number(committedOffset))
  }
}

/** A consumer whose process is running. A case stages its faults, and then calls `start`. */
export type Consumer = Member & { start(): Call }

/** What a client case works with, beside the topics, groups and transactions of a broker case. */
export class ClientContext extends CaseContext {
  readonly #subject: Subject
  readonly #trace: Trace
  readonly #prefix: string
  readonly #members: Member[] = []
  readonly #starts = new Map<Member, Call>()
  #isOver = false

  constructor(probe: Probe, trace: Trace, prefix: string, subject: Subject) {
    super(probe, {}, trace, prefix)
    this.#subject = subject
    this.#trace = trace
    this.#prefix = prefix
  }

  /** Whether the adapter is a module, and so runs in the suite's Node host. */
  get isNodeAdapter(): boolean {
    return !('command' in this.#subject.launch)
  }

  /** Skips the case unless the client has these features. */
  require(features: readonly ClientFeature[]): void {
    const missing = features.filter((feature) => !this.#subject.features.includes(feature))
    if (missing.length > 0)
      throw new Unsupported(`needs ${missing.map((name) => CLIENT_FEATURES[name]).join(', ')}`)
  }

  /** Runs a part of a case if the client has the features, and otherwise says in the result that it was not checked. */
  given(what: string, features: ClientFeature[], check: () => Promise<void>): Promise<void> {
    return this.part(what, {}, async () => {
      this.require(features)
      await check()
    })
  }

  async scene({ partitions = 1, records = 0 } = {}): Promise<Scene> {
    const [logs, group] = [await this.partitions(partitions), await this.group()]
    if (records > 0) await fill(logs, records)
    return { group, log: logs[0], logs }
  }

  async consumer({ group, log }: Scene, settings: Partial<AdapterSettings> = {}): Promise<Consumer> {
    const { member, brokers } = await this.#spawn()
    const start = (): Call => {
      const call = member.call('start', {
        ...USUAL_SETTINGS,
        brokers,
        groupId: group.id,
        topic: log.topic,
        ...settings,
      })
      this.#starts.set(member, call)
      return call
    }
    return Object.assign(member, { start })
  }

  /** A consumer that has been told to start. */
  async running(scene: Scene, settings: Partial<AdapterSettings> = {}): Promise<Consumer> {
    const consumer = await this.consumer(scene, settings)
    consumer.start()
    return consumer
  }

  async clientProducer(settings: { idempotent?: true } = {}): Promise<Member> {
    const { member, brokers } = await this.#spawn()
    await this.succeeds('starting a producer', member.call('startProducer', { brokers, ...settings }))
    return member
  }

  /** Waits for a condition, and says whether it came in time. A client that stops meanwhile fails the case. */
  async within(timeoutMs: number, check: string, isMet: () => unknown): Promise<boolean> {
    const deadline = this.time.now() + timeoutMs
    for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 2, MAX_POLL_MS)) {
      const isLast = this.time.now() >= deadline
      const result = await isMet()
      for (const member of this.#members.filter(({ mustLive }) => mustLive)) {
        const cause = this.failureOf(member)
        if (cause !== null)
          throw new Mismatch(check, 'a client that keeps running', `${member.label} stopped: ${cause}`)
      }
      if (result || isLast) return Boolean(result)
      await this.time.sleep(pauseMs)
    }
  }

  /** Why a client stopped or could not start, or null. */
  failureOf(member: Member): string | null {
    return member.stoppedBy ?? this.#starts.get(member)?.error ?? null
  }

  async until(check: string, isMet: () => unknown): Promise<void> {
    const { waitTimeoutMs } = this.#subject
    if (!(await this.#patiently(check, isMet)))
      throw new Mismatch(check, `within ${waitTimeoutMs} ms`, 'it did not happen')
  }

  /** Lets the client run for a few heartbeats, for a check that it does not do something. */
  async linger(member: Member, check: string, heartbeats = 3): Promise<void> {
    const wanted = member.wire.seen('Heartbeat').length + heartbeats
    await this.within(heartbeats * 2000, check, () => member.wire.seen('Heartbeat').length >= wanted)
  }

  /** Waits for a call to resolve or reject. */
  async settles<Value>(check: string, call: Call<Value>): Promise<Call<Value>> {
    await this.until(`${check} settles`, () => call.state !== 'pending')
    return call
  }

  async succeeds<Value>(check: string, call: Call<Value>): Promise<Value> {
    const { error, value } = await this.settles(check, call)
    if (error !== undefined) throw new Mismatch(check, 'success', error)
    return value as Value
  }

  /** Requires exactly these deliveries from a partition since the consumer started. It fails at the first wrong one. */
  async delivers(check: string, member: Member, expected: number[], partition = 0): Promise<void> {
    await this.#patiently(check, () => {
      const offsets = member.offsets(partition)
      return (
        offsets.length >= expected.length || !isDeepStrictEqual(offsets, expected.slice(0, offsets.length))
      )
    })
    const offsets = member.offsets(partition)
    if (!isDeepStrictEqual(offsets, expected))
      throw new Mismatch(check, showOffsets(expected), showOffsets(offsets))
  }

  /** Waits for the committed offset to rise to this one. It fails at once if that is passed. */
  async commits(check: string, group: Group, log: Partition, expected: number): Promise<void> {
    await this.#patiently(check, async () => (await group.committed(log)) >= expected)
    equal(check, await group.committed(log), expected)
  }

  async memberIds(group: Group): Promise<string[]> {
    return (await group.describe()).members.map(({ memberId }) => memberId)
  }

  /** Whether the group is stable with this many members, each of which has a partition. */
  async isShared(group: Group, count: number): Promise<boolean> {
    const { groupState, members } = await group.describe()
    return (
      groupState === 'Stable' &&
      members.length === count &&
      members.every(({ memberAssignment }) => decodeAssignment(memberAssignment).partitions.length > 0)
    )
  }

  /** Removes members from the group, as the end of their sessions would. */
  async evict({ id: groupId, coordinator }: Group, memberIds: string[]): Promise<void> {
    this.#trace.step(`the coordinator drops ${show(memberIds)}`)
    for (const memberId of memberIds)
      await this.probe.send(
        coordinator,
        'LeaveGroup',
        leaveRequest(this.probe.version('LeaveGroup'), groupId, { memberId }),
      )
  }

  /** Kills a group's only consumer, and spares the case the wait for its session. */
  async crash(member: Member, group: Group): Promise<void> {
    this.#trace.step(`${member.label} is killed`)
    member.mustLive = false
    await member.kill()
    await this.evict(group, await this.memberIds(group))
  }

  async close(member: Member): Promise<void> {
    this.#trace.step(`${member.label} is told to close`)
    member.mustLive = false
    await this.succeeds('closing', member.call('close'))
  }

  override async cleanUp(): Promise<void> {
    this.#isOver = true
    this.#trace.freeze()
    await Promise.all(this.#members.map((member) => member.kill().then(() => member.wire.close())))
    // A client may make topics of its own, such as retry topics named after the group.
    for (const { request, response } of this.#members.flatMap(({ wire }) => wire.seen('CreateTopics'))) {
      for (const { name } of request.topics) {
        if (name.startsWith(`${this.#prefix}-`)) this.adoptTopic(name)
        else if (response?.topics?.some((topic) => topic.name === name && !topic.errorCode))
          this.#trace.notRemoved.push(`topic ${name} (made by the client)`)
      }
    }
    await super.cleanUp()
  }

  /** Gives up only after a whole time-out in which no record was delivered, so that a slow machine fails nobody. */
  async #patiently(check: string, isMet: () => unknown): Promise<boolean> {
    const delivered = (): number => this.#members.reduce((sum, { deliveries }) => sum + deliveries.length, 0)
    for (;;) {
      const before = delivered()
      if (await this.within(this.#subject.waitTimeoutMs, check, isMet)) return true
      if (delivered() === before) return false
    }
  }

  async #spawn(): Promise<{ member: Member; brokers: string[] }> {
    if (this.#isOver) throw new Error('The case has ended')
    const label = `client ${this.#members.length + 1}`
    const member = new Member(this.#subject.launch, new Wire(this.probe, this.#trace, label), label)
    this.#members.push(member)
    const brokers = await member.wire.listen()
    // The adapter has loaded once already, and how long that takes is no part of a case.
    const loading = member.call('describe')
    await this.within(Infinity, 'loading the adapter', () => loading.state !== 'pending')
    await this.succeeds('loading the adapter', loading)
    return { member, brokers }
  }
}

/** Offsets as runs, such as `0-4, 15-19`. */
export function showOffsets(offsets: number[]): string {
  const runs: [number, number][] = []
  for (const offset of offsets) {
    const last = runs.at(-1)
    if (last && last[1] === offset - 1) last[1] = offset
    else runs.push([offset, offset])
  }
  return runs.map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`)).join(', ') || 'nothing'
}
