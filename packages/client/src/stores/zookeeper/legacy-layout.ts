// Under the chroot:
//   /consumers/<group>/offsets/<topic>/<partition>   the next offset, in bare decimal digits
//   /consumers/<group>/ids/<consumer>                one ephemeral node for each running old consumer
import { type Position, partitionKey, type TopicPartition } from '@tidemark/shared'
import { checkPositions, parseOffset } from '../check-positions.ts'
import type { OffsetStoreContext, OpenOffsetStore } from '../offset-store.ts'
import { serialStore } from '../serial-store.ts'
import { storeError } from '../store-error.ts'
import { type Ensemble, isNodeName } from './connect-string.ts'
import { NodeTree, type NodeValue } from './node-tree.ts'

const MAX_WRITE_ATTEMPTS = 5

export async function openZooKeeperStore(
  { servers, chroot }: Ensemble,
  timeoutMs: number,
  context: OffsetStoreContext,
): Promise<OpenOffsetStore> {
  const { groupId } = context
  if (!isNodeName(groupId)) {
    throw storeError(`Group '${groupId}' cannot be kept in ZooKeeper: its id is not a legal node name`, {
      groupId,
    })
  }
  const tree = new NodeTree(servers, timeoutMs, context)
  const layout = new LegacyLayout(tree, chroot, context)
  try {
    // Under a mistyped chroot every offset would look absent.
    if ((await tree.read(chroot || '/')) === null) {
      throw storeError(`The chroot ${chroot} does not exist in ZooKeeper at ${servers.join(',')}`, {
        groupId,
      })
    }
    if (!context.readOnly) await layout.refuseOldConsumers()
  } catch (error) {
    tree.close()
    throw error
  }
  return serialStore(context, layout)
}

class LegacyLayout implements Required<OpenOffsetStore> {
  readonly #tree: NodeTree
  readonly #chroot: string
  readonly #group: string
  readonly #context: OffsetStoreContext
  /** Each node as this store last read or wrote it. */
  readonly #known = new Map<string, NodeValue | null>()

  constructor(tree: NodeTree, chroot: string, context: OffsetStoreContext) {
    this.#tree = tree
    this.#chroot = chroot
    this.#group = `${chroot}/consumers/${context.groupId}`
    this.#context = context
  }

  async load(partitions: readonly TopicPartition[]): Promise<Position[]> {
    return (await allSettled(partitions.map((partition) => this.#loadOne(partition)))).flat()
  }

  async list(): Promise<Position[]> {
    const partitions: TopicPartition[] = []
    for (const topic of (await this.#tree.children(`${this.#group}/offsets`)) ?? []) {
      for (const name of (await this.#tree.children(`${this.#group}/offsets/${topic}`)) ?? []) {
        if (!/^(0|[1-9]\d{0,9})$/.test(name)) {
          throw this.#error(
            `The ZooKeeper node ${this.#group}/offsets/${topic}/${name} is not named for a partition`,
          )
        }
        partitions.push({ topic, partition: Number(name) })
      }
    }
    return this.load(partitions)
  }

  async save(positions: readonly Position[]): Promise<void> {
    checkPositions(positions)
    await this.refuseOldConsumers()
    const latest = new Map(positions.map((position) => [partitionKey(position), position]))
    await allSettled(Array.from(latest.values(), (position) => this.#saveOne(position)))
  }

  close(): void {
    this.#tree.close()
  }

  /** Old consumers share partitions through ZooKeeper and cannot see a Kafka group, so both would consume all. */
  async refuseOldConsumers(): Promise<void> {
    const running = (await this.#tree.children(`${this.#group}/ids`)) ?? []
    if (running.length === 0) return
    throw this.#error(
      `Old consumers are still registered under ${this.#group}/ids (${running.join(', ')}). Stop them first.`,
    )
  }

  async #loadOne({ topic, partition }: TopicPartition): Promise<Position[]> {
    const path = this.#pathOf({ topic, partition })
    const node = await this.#tree.read(path)
    this.#known.set(path, node)
    if (node === null) return []
    const nextOffset = parseOffset(node.text)
    if (nextOffset !== null) return [{ topic, partition, nextOffset }]
    throw this.#error(
      `The ZooKeeper node ${path} holds ${JSON.stringify(node.text.slice(0, 40))}, which is not an offset`,
    )
  }

  /**
   * Every write names the version that it replaces, so one that was given up on a lost connection cannot
   * land after a later one. A refused write is settled by reading the node again.
   */
  async #saveOne(position: Position): Promise<void> {
    const path = this.#pathOf(position)
    const text = String(position.nextOffset)
    let node = this.#known.has(path) ? (this.#known.get(path) ?? null) : await this.#tree.read(path)
    // If this save fails its outcome is unknown, and the next one starts by reading.
    this.#known.delete(path)
    for (let attempt = 0; attempt < MAX_WRITE_ATTEMPTS; attempt++) {
      const version = node
        ? await this.#tree.replace(path, text, node.version)
        : await this.#tree.create(path, text)
      node = version === null ? await this.#tree.read(path) : { text, version }
      if (node?.text === text) {
        this.#known.set(path, node)
        return
      }
      if (node === null) await this.#createParents(path)
      else this.#warnOfRival(position, node)
    }
    throw storeError(`Another writer keeps changing the ZooKeeper node ${path}`, {
      groupId: this.#context.groupId,
      retriable: true,
    })
  }

  #warnOfRival({ topic, partition, nextOffset }: Position, found: NodeValue): void {
    const { groupId, logger } = this.#context
    const change = `Another writer set ${partitionKey({ topic, partition })} of group '${groupId}' in ZooKeeper`
    logger.warn(
      { groupId, topic, partition },
      `${change} to ${found.text.slice(0, 40)}; replacing it with ${nextOffset}`,
    )
  }

  async #createParents(path: string): Promise<void> {
    for (let end = path.indexOf('/', this.#chroot.length + 1); end !== -1; end = path.indexOf('/', end + 1)) {
      await this.#tree.create(path.slice(0, end), '')
    }
  }

  #pathOf({ topic, partition }: TopicPartition): string {
    if (!isNodeName(topic)) throw this.#error(`Topic '${topic}' is not a legal ZooKeeper node name`)
    return `${this.#group}/offsets/${topic}/${partition}`
  }

  #error(message: string): Error {
    return storeError(message, { groupId: this.#context.groupId })
  }
}

/** Like `Promise.all`, but a failure leaves no request running into the next call. */
async function allSettled<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work)
  return Promise.all(work)
}
