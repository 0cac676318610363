// Under the chroot:
//   /consumers/<group>/offsets/<topic>/<partition>   the next offset, in bare decimal digits
//   /consumers/<group>/tidemark/<topic>/<partition>  the rest of the position; see side-node.ts
//   /consumers/<group>/ids/<consumer>                one ephemeral node for each running old consumer
import { partitionKey, type TopicPartition } from '@tidemark/shared'
import { checkPositions, parseOffset } from '../check-positions.ts'
import { type Entry, entryOf } from '../log-identity.ts'
import type { OffsetStoreContext, OpenOffsetStore } from '../offset-store.ts'
import { serialStore } from '../serial-store.ts'
import { storeError } from '../store-error.ts'
import { type Ensemble, isNodeName } from './connect-string.ts'
import { NodeTree, type NodeValue } from './node-tree.ts'
import { type Description, decodeSideNode, describes, encodeSideNode } from './side-node.ts'

/** One partition's two nodes, and what the side node says of the offset that is there. */
interface Nodes {
  offset: NodeValue | null
  side: NodeValue | null
  description: Description | undefined
}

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
  /** Each partition's nodes as this store last read or wrote them. */
  readonly #known = new Map<string, Nodes>()

  constructor(tree: NodeTree, chroot: string, context: OffsetStoreContext) {
    this.#tree = tree
    this.#chroot = chroot
    this.#group = `${chroot}/consumers/${context.groupId}`
    this.#context = context
  }

  async load(partitions: readonly TopicPartition[]): Promise<Entry[]> {
    return (await allSettled(partitions.map((partition) => this.#loadOne(partition)))).flat()
  }

  async list(): Promise<Entry[]> {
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

  async save(positions: readonly Entry[]): Promise<void> {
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

  async #loadOne({ topic, partition }: TopicPartition): Promise<Entry[]> {
    const { offset, description } = await this.#read({ topic, partition })
    if (offset === null) return []
    const nextOffset = parseOffset(offset.text)
    if (nextOffset !== null) return [entryOf({ ...description?.position, topic, partition, nextOffset })]
    const path = this.#pathOf('offsets', { topic, partition })
    throw this.#error(
      `The ZooKeeper node ${path} holds ${JSON.stringify(offset.text.slice(0, 40))}, which is not an offset`,
    )
  }

  async #read(place: TopicPartition): Promise<Nodes> {
    const sidePath = this.#pathOf('tidemark', place)
    const offset = await this.#tree.read(this.#pathOf('offsets', place))
    const side = await this.#tree.read(sidePath)
    const descriptions = side === null ? [] : decodeSideNode(side.text)
    if (descriptions === null) {
      throw this.#error(
        `The ZooKeeper node ${sidePath} is damaged or needs a newer Tidemark. Delete it to go by the offset alone.`,
      )
    }
    const nodes = { offset, side, description: descriptions.find((each) => describes(each, offset)) }
    this.#known.set(partitionKey(place), nodes)
    return nodes
  }

  /**
   * Every write names the version that it replaces, so neither one that was given up on a lost connection nor
   * one from a stalled former owner can land after a later one. Only a live member tries a refused save again.
   */
  async #saveOne(position: Entry): Promise<void> {
    const key = partitionKey(position)
    const before = this.#known.get(key) ?? (await this.#read(position))
    const description = { nodeVersion: versionAfter(before.offset), position: entryOf(position) }
    const sideText = encodeSideNode(before.description ? [description, before.description] : [description])
    const side = await this.#replace(this.#pathOf('tidemark', position), before.side, sideText)
    const offset =
      side &&
      (await this.#replace(this.#pathOf('offsets', position), before.offset, String(position.nextOffset)))
    if (offset) {
      this.#known.set(key, { offset, side, description })
      return
    }
    const found = (await this.#read(position)).offset?.text.slice(0, 40) ?? 'nothing'
    const { groupId } = this.#context
    const { topic, partition, nextOffset } = position
    throw storeError(
      `Offset ${nextOffset} was not saved for ${key} of group '${groupId}': its position in ZooKeeper has changed since this consumer saw it, to ${found}`,
      { groupId, topic, partition, retriable: true },
    )
  }

  /** Returns the new node, or `null` if another write came first. A write whose reply was lost is found by reading. */
  async #replace(path: string, old: NodeValue | null, text: string): Promise<NodeValue | null> {
    let version = old
      ? await this.#tree.replace(path, text, old.version)
      : await this.#tree.create(path, text)
    if (version === null && old === null) {
      await this.#createParents(path)
      version = await this.#tree.create(path, text)
    }
    const node = version === null ? await this.#tree.read(path) : { text, version }
    return node?.text === text && node.version === versionAfter(old) ? node : null
  }

  async #createParents(path: string): Promise<void> {
    for (let end = path.indexOf('/', this.#chroot.length + 1); end !== -1; end = path.indexOf('/', end + 1)) {
      await this.#tree.create(path.slice(0, end), '')
    }
  }

  #pathOf(branch: 'offsets' | 'tidemark', { topic, partition }: TopicPartition): string {
    if (!isNodeName(topic)) throw this.#error(`Topic '${topic}' is not a legal ZooKeeper node name`)
    return `${this.#group}/${branch}/${topic}/${partition}`
  }

  #error(message: string): Error {
    return storeError(message, { groupId: this.#context.groupId })
  }
}

function versionAfter(node: NodeValue | null): number {
  return node === null ? 0 : node.version + 1
}

/** Like `Promise.all`, but a failure leaves no request running into the next call. */
async function allSettled<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work)
  return Promise.all(work)
}
