// Commits, reads and deletes offsets, and lists and deletes groups.
import { apis, type DescribeGroupsResponse } from '@tidemark/shared'
import { type Step, since, type World } from '../world.ts'

/** Who commits. */
export interface Claim {
  groupId: string
  memberId: string
  epoch: number
  instanceId: string | null
}

/** The groups of a walk. */
export class Groups {
  readonly #world: World
  readonly #coordinators = new Map<string, number>()

  constructor(world: World) {
    this.#world = world
  }

  async locate(): Promise<this> {
    for (const id of this.#world.groupIds) this.#coordinators.set(id, await this.#world.coordinatorOf(id, 0))
    return this
  }

  nodeOf(groupId: string): number {
    return this.#coordinators.get(groupId) ?? 1
  }

  groupId(): string {
    return this.#world.mostly(this.#world.dice.pick(this.#world.groupIds), `${this.#world.prefix}-nobody`)
  }

  outsider(): Claim {
    return { groupId: this.groupId(), memberId: '', epoch: -1, instanceId: null }
  }

  /** The topics of a commit. */
  positions(groupId: string): object[] {
    const world = this.#world
    // A first commit that stores nothing leaves Kafka a group in memory, which it shows only after some other write.
    const tooLong = world.pair.cluster.groups().some(({ id }) => id === groupId) ? 4097 : 4096
    return world.places().topics.map(({ name, topicId, partitions }) => ({
      name,
      topicId,
      partitions: partitions.map((partitionIndex) => ({
        partitionIndex,
        committedOffset: BigInt(world.mostly(world.dice.int(0, 99), -1, -5)),
        committedLeaderEpoch: world.mostly(world.dice.int(-1, 2), -7),
        committedMetadata: world.mostly(
          world.dice.pick(['', 'note', null]),
          'é'.repeat(4096),
          'x'.repeat(tooLong),
        ),
      })),
    }))
  }

  steps(claim: () => Claim): Step[] {
    const commit = (): Promise<unknown> => this.#commit(claim())
    const fetch = (): Promise<unknown> => this.#fetch(claim)
    const seldom = [
      this.#deleteOffsets,
      this.#deleteGroups,
      this.#list,
      this.#describe,
      this.#describeConsumers,
    ]
    return [commit, commit, fetch, () => this.#world.dice.pick(seldom).call(this)]
  }

  async audit(): Promise<void> {
    for (const groupId of this.#world.groupIds) {
      const node = this.nodeOf(groupId)
      await this.#world.pair.read(
        apis.OffsetFetch,
        { groups: [{ groupId, topics: null }] },
        { version: 9, node },
      )
      await this.compareMembers(groupId)
      await this.#world.pair.read(apis.ConsumerGroupDescribe, { groupIds: [groupId] }, { version: 1, node })
    }
  }

  compareMembers(groupId: string): Promise<DescribeGroupsResponse | null> {
    return this.#world.pair.read(
      apis.DescribeGroups,
      { groups: [groupId] },
      { version: 5, node: this.nodeOf(groupId) },
    )
  }

  #commit({ groupId, memberId, epoch, instanceId }: Claim): Promise<unknown> {
    const route = this.#world.route(apis.OffsetCommit, this.nodeOf(groupId))
    const body = {
      groupId,
      memberId,
      generationIdOrMemberEpoch: epoch,
      groupInstanceId: since(route.version, 7, instanceId),
      topics: this.positions(groupId),
    }
    return this.#world.pair.ask(apis.OffsetCommit, body, route)
  }

  #fetch(claim: () => Claim): Promise<unknown> {
    const world = this.#world
    const first = claim()
    const route = world.route(apis.OffsetFetch, this.nodeOf(first.groupId))
    const topics = (): object[] | null =>
      route.version >= 2 && world.dice.chance(0.4)
        ? null
        : world
            .places()
            .topics.map(({ name, topicId, partitions }) => ({ name, topicId, partitionIndexes: partitions }))
    const group = ({ groupId, memberId, epoch }: Claim): object => ({
      groupId,
      topics: topics(),
      ...(route.version >= 9 && world.dice.chance(0.5) && { memberId, memberEpoch: epoch }),
    })
    const asked =
      route.version >= 8
        ? { groups: [first, ...(world.dice.chance(0.2) ? [claim()] : [])].map(group) }
        : group(first)
    return world.pair.read(
      apis.OffsetFetch,
      { ...asked, requireStable: since(route.version, 7, world.dice.chance(0.5)) },
      route,
    )
  }

  #deleteOffsets(): Promise<unknown> {
    const groupId = this.#world.mostly(this.groupId(), '')
    const topics = this.#world.places().topics.map(({ name, partitions }) => ({
      name,
      partitions: partitions.map((partitionIndex) => ({ partitionIndex })),
    }))
    return this.#world.pair.ask(
      apis.OffsetDelete,
      { groupId, topics },
      this.#world.route(apis.OffsetDelete, this.nodeOf(groupId)),
    )
  }

  #several(): { ids: string[]; node: number } {
    const ids = this.#world.some(() => this.groupId())
    return { ids, node: this.nodeOf(ids[0] ?? '') }
  }

  #deleteGroups(): Promise<unknown> {
    const { ids, node } = this.#several()
    return this.#world.pair.ask(
      apis.DeleteGroups,
      { groupsNames: ids },
      this.#world.route(apis.DeleteGroups, node),
    )
  }

  #describe(): Promise<unknown> {
    const { ids, node } = this.#several()
    const route = this.#world.route(apis.DescribeGroups, node)
    const includeAuthorizedOperations = since(route.version, 3, this.#world.dice.chance(0.5))
    return this.#world.pair.read(apis.DescribeGroups, { groups: ids, includeAuthorizedOperations }, route)
  }

  #describeConsumers(): Promise<unknown> {
    const { ids, node } = this.#several()
    const body = { groupIds: ids, includeAuthorizedOperations: this.#world.dice.chance(0.5) }
    return this.#world.pair.read(
      apis.ConsumerGroupDescribe,
      body,
      this.#world.route(apis.ConsumerGroupDescribe, node),
    )
  }

  #list(): Promise<unknown> {
    const world = this.#world
    const route = world.route(apis.ListGroups)
    const filter = (values: string[]): string[] =>
      world.dice.chance(0.5) ? [] : world.some(() => world.dice.pick(values))
    const body = {
      statesFilter: since(
        route.version,
        4,
        filter(['Empty', 'stable', ' Stable ', 'Reconciling', 'PreparingRebalance', 'x']),
      ),
      typesFilter: since(route.version, 5, filter(['classic', 'Consumer', 'share', 'x'])),
    }
    return world.pair.read(apis.ListGroups, body, {
      ...route,
      own: (answer) => ({ ...answer, groups: answer.groups.filter(({ groupId }) => world.owns(groupId)) }),
    })
  }
}
