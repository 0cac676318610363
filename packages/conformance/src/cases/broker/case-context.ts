import { type AclOperation, ErrorCode, messageOf, systemClock, ZERO_UUID } from '@tidemark/shared'
import { createAcls, deleteAcls, type Resource } from '../../probe/acls.ts'
import { leaveRequest } from '../../probe/classic-member.ts'
import { describeConsumerGroup } from '../../probe/consumer-member.ts'
import type { BrokerControls } from '../../probe/controls.ts'
import { Group } from '../../probe/group.ts'
import { LATEST, Partition } from '../../probe/partition.ts'
import type { Probe } from '../../probe/probe.ts'
import { Producer } from '../../probe/producer.ts'
import { deleteGroupSettings, describeShareGroup } from '../../probe/share-group.ts'
import type { Timeline } from '../../probe/timeline.ts'
import { createTopic, deleteTopic, type TopicOptions } from '../../probe/topics.ts'
import type { CaseDescription } from '../../run/run-cases.ts'
import type { Trace } from '../../run/trace.ts'
import { equal, present, Unsupported } from '../../run/verdict.ts'
import { type Needs, unmetNeeds } from './needs.ts'

export interface BrokerCase extends CaseDescription {
  needs?: Needs
  /** Set if it waits for a broker's timer, so that it starts early. */
  slow?: boolean
  run(t: CaseContext): Promise<void>
}

const CLEAN_UP_TIMEOUT_MS = 45_000
const RESTART_TIMEOUT_MS = 120_000
const EMPTYING_TIMEOUT_MS = 2000

/** What a case works with. Everything that it makes has a name under the run's prefix, and is removed afterwards. */
export class CaseContext {
  readonly probe: Probe
  readonly controls: BrokerControls
  readonly #trace: Trace
  readonly #prefix: string
  readonly #topics = new Set<string>()
  readonly #groups: Group[] = []
  readonly #transactions: Producer[] = []
  readonly #denied = new Set<Resource>()
  #named = 0

  constructor(probe: Probe, controls: BrokerControls, trace: Trace, prefix: string) {
    this.probe = probe
    this.controls = controls
    this.#trace = trace
    this.#prefix = prefix
  }

  get time(): Timeline {
    return this.probe.time
  }

  /** A name that nothing has yet. */
  name(): string {
    return `${this.#prefix}-${++this.#named}`
  }

  /** A numeric broker setting. Give Kafka's default only where a broker that does not tell should be held to it. */
  setting(name: string, kafkaDefault?: number): number {
    const value = Number(this.probe.target.settings.get(name) ?? kafkaDefault)
    if (Number.isNaN(value)) throw new Unsupported(`needs a reported ${name}`)
    return value
  }

  /** Runs a part of a case if the target allows it, and otherwise says in the result that it was not checked. */
  async part(what: string, needs: Needs, check: () => Promise<void>): Promise<void> {
    try {
      const unmet = unmetNeeds(needs, this.probe, this.controls)
      if (unmet) throw new Unsupported(unmet)
      await check()
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error
      this.#trace.unchecked.push(`${what}, ${error.message.replace(/^needs/, 'for lack of')}`)
    }
  }

  /** A new topic's first partition. */
  async topic(options: TopicOptions & { name?: string } = {}): Promise<Partition> {
    return (await this.partitions(options.partitions ?? 1, options))[0]
  }

  /** The partitions of a new topic. The type allows destructuring, so ask for as many as are taken. */
  async partitions(
    count: number,
    { name = this.name(), ...options }: TopicOptions & { name?: string } = {},
  ): Promise<[Partition, Partition, Partition, Partition]> {
    this.#topics.add(name)
    return (await createTopic(this.probe, name, { ...options, partitions: count })) as [
      Partition,
      Partition,
      Partition,
      Partition,
    ]
  }

  /** A partition of a topic that does not exist. If the broker creates the topic, it is removed afterwards. */
  missingTopic(topicId: string = ZERO_UUID): Partition {
    const name = this.name()
    this.#topics.add(name)
    return new Partition(this.probe, { name, topicId }, 0)
  }

  /** Has a topic that something else made removed with the case's own. */
  protected adoptTopic(name: string): void {
    this.#topics.add(name)
  }

  /** A group that does not exist yet, with its coordinator found and ready. */
  async group(id: string = this.name()): Promise<Group> {
    const group = await new Group(this.probe, id).locate()
    this.#groups.push(group)
    return group
  }

  /** A group that an offset keeps from being swept away while it is Empty. */
  async lastingGroup(): Promise<{ group: Group; topic: Partition }> {
    const [topic, group] = [await this.topic(), await this.group()]
    await group.store(topic, 1)
    return { group, topic }
  }

  /** A transactional producer that has its id and epoch. */
  async producer(transactionTimeoutMs?: number): Promise<Producer> {
    const producer = new Producer(this.probe, this.name())
    this.#transactions.push(producer)
    return producer.init(transactionTimeoutMs)
  }

  /** Leaves everyone all rights on a resource but one. It works whether or not a resource without ACLs is open. */
  async deny(
    resourceType: Resource['resourceType'],
    resourceName: string,
    operation: AclOperation,
  ): Promise<void> {
    const resource = { resourceType, resourceName }
    this.#denied.add(resource)
    await createAcls(this.probe, resource, [
      ['allow', 'all'],
      ['deny', operation],
    ])
  }

  async liftDenials(): Promise<void> {
    for (const resource of this.#denied) {
      equal('deleting ACLs', await deleteAcls(this.probe, resource), 'NONE')
      this.#denied.delete(resource)
    }
  }

  otherNode(nodeId: number, among: number[] = this.probe.nodeIds): number {
    return present(
      'a second node',
      among.find((id) => id !== nodeId),
    )
  }

  /** Hands a partition to another of its replicas, and waits until that one serves it. */
  async moveLeader(partition: Partition): Promise<void> {
    const nodeId = this.otherNode(partition.leader, partition.replicas)
    this.#trace.step(`control: node ${nodeId} leads ${partition.topic}[${partition.partition}]`)
    await this.controls.moveLeader?.(partition.topic, partition.partition, nodeId)
    await this.time.eventually('the leader after a move', () => partition.locate(nodeId), nodeId)
    const serves = async (): Promise<string> =>
      (await partition.listOffset(LATEST, { currentLeaderEpoch: partition.leaderEpoch })).error
    await this.time.eventually('a new leader', serves, 'NONE')
  }

  /** Hands a group to another node, and waits until that one has loaded it. */
  async moveCoordinator(group: Group, nodeId: number = this.otherNode(group.coordinator)): Promise<void> {
    this.#trace.step(`control: node ${nodeId} coordinates ${group.id}`)
    await this.controls.moveCoordinator?.(group.id, nodeId)
    await this.time.eventually(
      'the coordinator after a move',
      async () => (await group.locate()).coordinator,
      nodeId,
    )
  }

  async restartNode(nodeId: number): Promise<void> {
    this.#trace.step(`control: node ${nodeId} restarts`)
    this.probe.hangUp()
    await this.controls.restartNode?.(nodeId)
    // A command may return before the node listens.
    const answers = (): Promise<string> =>
      this.probe
        .send(nodeId, 'ApiVersions', {}, { version: 0, untraced: true })
        .then(() => 'an answer', messageOf)
    await this.time.eventually('a node after its restart', answers, 'an answer', RESTART_TIMEOUT_MS)
  }

  /** Removes what the case made, as far as the target allows. What remains is reported, and does not change the verdict. */
  async cleanUp(): Promise<void> {
    this.#trace.freeze()
    const deadline = new AbortController()
    const timer = systemClock.setTimer(CLEAN_UP_TIMEOUT_MS, () => deadline.abort())
    this.probe.restart(deadline.signal)
    for (const resource of this.#denied)
      await this.#remove(`the ACLs of ${resource.resourceName}`, deleteAcls(this.probe, resource))
    // A new epoch aborts whatever transaction is open, which would otherwise hold back `__consumer_offsets`.
    await Promise.allSettled(
      this.#transactions
        .filter(({ producerId }) => producerId >= 0n)
        .map((producer) => producer.requestInit()),
    )
    await Promise.all(this.#groups.map((group) => this.#remove(`group ${group.id}`, removeGroup(group))))
    await Promise.all(
      this.#groups.map((group) =>
        this.#remove(`the settings of group ${group.id}`, deleteGroupSettings(group)),
      ),
    )
    await Promise.all(
      [...this.#topics].map((name) => this.#remove(`topic ${name}`, deleteTopic(this.probe, name))),
    )
    timer.cancel()
    this.probe.close()
  }

  async #remove(what: string, removal: Promise<string>): Promise<void> {
    const outcome = await removal.catch(messageOf)
    if (!['NONE', 'GROUP_ID_NOT_FOUND', 'UNKNOWN_TOPIC_OR_PARTITION'].includes(outcome))
      this.#trace.notRemoved.push(`${what} (${outcome})`)
  }
}

async function removeGroup(group: Group): Promise<string> {
  const { probe, id: groupId } = group
  let error = await group.delete()
  if (error === 'NOT_COORDINATOR') error = await (await group.locate()).delete()
  if (error !== 'NON_EMPTY_GROUP') return error
  for (const { memberId } of probe.supports('ShareGroupDescribe')
    ? (await describeShareGroup(group)).members
    : [])
    await probe.send(group.coordinator, 'ShareGroupHeartbeat', { groupId, memberId, memberEpoch: -1 })
  const described = probe.supports('ConsumerGroupDescribe') ? await describeConsumerGroup(group) : undefined
  const isConsumerGroup = described?.errorCode === ErrorCode.NONE
  for (const { memberId } of isConsumerGroup ? described.members : (await group.describe()).members) {
    await probe.send(
      group.coordinator,
      'LeaveGroup',
      leaveRequest(probe.version('LeaveGroup'), groupId, { memberId }),
    )
    if (isConsumerGroup)
      await probe.send(group.coordinator, 'ConsumerGroupHeartbeat', { groupId, memberId, memberEpoch: -1 })
  }
  // While a member id that was handed out is unused, the group empties on a timer and not with the last leave.
  return probe.time.poll(
    () => group.delete(),
    (outcome) => outcome !== 'NON_EMPTY_GROUP',
    EMPTYING_TIMEOUT_MS,
  )
}
