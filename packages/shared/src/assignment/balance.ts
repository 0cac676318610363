// Decides how many partitions each member takes from each pool, a pool being the partitions that share
// one set of subscribers. It is a minimum-cost flow from pools to members, built by shortest paths:
//
//   - Loads rise one level at a time, so the result is as even as the subscriptions allow.
//   - A partition costs 0 at the member that owns it and 1 anywhere else, so among the evenest results
//     this one moves the fewest. A second cooperative round therefore never revokes anything more.
//
// Distances only grow as flow is added, so they are recomputed only when a search by the old ones fails.

/** A node of the flow network: a pool, or a member, whose `supply` is 0. */
export class FlowNode {
  readonly shares: Share[] = []
  /** Partitions of a pool that no member has yet. */
  supply = 0
  /** The cost of bringing one more partition here, or a lower bound of it. */
  distance = 0
  queued = false
  visitedIn = -1
  /** The share over which a search reached this node. */
  reachedBy: Share | null = null
}

/** What one member has of one pool. */
export interface Share {
  readonly pool: FlowNode
  readonly member: FlowNode
  owned: number
  taken: number
}

export function subscribe(pool: FlowNode, member: FlowNode): Share {
  const share = { pool, member, owned: 0, taken: 0 }
  pool.shares.push(share)
  member.shares.push(share)
  return share
}

function across(share: Share, node: FlowNode): FlowNode {
  return node === share.pool ? share.member : share.pool
}

/** The cost of passing one partition over `share` from the node `from`. A member passes it back. */
function cost(share: Share, from: FlowNode): number {
  if (from === share.pool) return share.taken < share.owned ? 0 : 1
  if (share.taken === 0) return Number.POSITIVE_INFINITY
  return share.taken > share.owned ? -1 : 0
}

function measureDistances(pools: readonly FlowNode[], members: readonly FlowNode[]): void {
  for (const node of [...pools, ...members]) node.distance = node.supply > 0 ? 0 : Number.POSITIVE_INFINITY
  const queue = pools.filter((pool) => pool.supply > 0)
  for (const node of queue) {
    node.queued = false
    for (const share of node.shares) {
      const next = across(share, node)
      const distance = node.distance + cost(share, node)
      if (distance >= next.distance) continue
      next.distance = distance
      if (!next.queued) queue.push(next)
      next.queued = true
    }
  }
}

/** Searches back from `member` along shortest paths, and passes it one partition if a pool has any left. */
function giveOne(member: FlowNode, search: number): boolean {
  if (member.visitedIn === search) return false
  member.visitedIn = search
  member.reachedBy = null
  const queue = [member]
  for (const node of queue) {
    for (const share of node.shares) {
      const source = across(share, node)
      if (source.visitedIn === search || source.distance + cost(share, source) !== node.distance) continue
      source.visitedIn = search
      source.reachedBy = share
      if (source.supply > 0) {
        passAlong(source)
        return true
      }
      queue.push(source)
    }
  }
  return false
}

function passAlong(pool: FlowNode): void {
  pool.supply--
  for (let node = pool; node.reachedBy !== null; node = across(node.reachedBy, node)) {
    node.reachedBy.taken += node === node.reachedBy.pool ? 1 : -1
  }
}

/** Sets `taken` on every share, using up the supply of every pool. */
export function balance(pools: readonly FlowNode[], members: readonly FlowNode[]): void {
  let search = 0
  measureDistances(pools, members)
  for (let waiting = members; waiting.length > 0; ) {
    const raised: FlowNode[] = []
    while (waiting.length > 0) {
      const nearest = waiting.reduce(
        (least, member) => Math.min(least, member.distance),
        Number.POSITIVE_INFINITY,
      )
      // A member that no partition can reach stays so, and drops out for good.
      if (nearest === Number.POSITIVE_INFINITY) break
      const passedOver: FlowNode[] = []
      for (const member of waiting) {
        const served = member.distance === nearest && giveOne(member, search)
        if (served) search++
        ;(served ? raised : passedOver).push(member)
      }
      if (passedOver.some((member) => member.distance === nearest)) measureDistances(pools, members)
      search++
      waiting = passedOver
    }
    waiting = raised
  }
}
