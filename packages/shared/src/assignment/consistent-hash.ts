import { nonEmpty, optional, pipe, strictObject, string } from 'valibot'
import { xxhash32 } from '../compression/xxhash32.ts'
import { checkOptions } from '../options/check-options.ts'
import { partitionKey } from '../records/position.ts'
import type { GroupMember, SyncAssignor } from './assignor.ts'
import { withholdMoving } from './ownership.ts'
import { assignmentOf, rosterOf, type Seat } from './roster.ts'

/** Options of {@link consistentHashAssignor}. */
export interface ConsistentHashAssignorOptions {
  /** This member's name on the ring. Defaults to its `instanceId`, else its member id, which a restart changes. */
  id?: string
}

interface Point {
  hash: number
  seat: Seat
}

// Whichever member leads must compute the same ring, so this count and the hash are part of the protocol.
const POINTS_PER_MEMBER = 128
const USER_DATA_VERSION = 1

/**
 * Places members and partitions on a hash ring. A partition's owner depends only on who is in the group, so
 * a member that comes back under its id gets the same partitions. Loads are only roughly even.
 */
export function consistentHashAssignor(options: ConsistentHashAssignorOptions = {}): SyncAssignor {
  checkOptions('consistentHashAssignor', strictObject({ id: optional(pipe(string(), nonEmpty())) }), options)
  const { id } = options
  return {
    name: 'consistent-hash',
    cooperative: true,
    userData: () =>
      id === undefined ? null : Buffer.concat([Buffer.of(USER_DATA_VERSION), Buffer.from(id)]),
    assign(input) {
      const { seats, topics } = rosterOf(input)
      const ring = ringOf(seats)
      for (const { topic, partitionCount, subscribers } of topics) {
        const subscribed = new Set(subscribers)
        for (let partition = 0; partition < partitionCount; partition++) {
          const found = { topic, partition }
          seatAfter(ring, xxhash32(Buffer.from(partitionKey(found))), subscribed).partitions.push(found)
        }
      }
      return withholdMoving(assignmentOf(seats), input.members)
    },
  }
}

function stableId({ userData, instanceId, memberId }: GroupMember): string {
  return userData?.[0] === USER_DATA_VERSION ? userData.toString('utf8', 1) : (instanceId ?? memberId)
}

function ringOf(seats: readonly Seat[]): Point[] {
  const ring: Point[] = []
  const taken = new Set<string>()
  for (const seat of seats) {
    // A second member under one id would get nothing, so it stands under its member id.
    const id = taken.has(stableId(seat.member)) ? seat.member.memberId : stableId(seat.member)
    taken.add(id)
    const name = Buffer.from(`${id}#0`)
    for (let point = 0; point < POINTS_PER_MEMBER; point++) {
      name[name.length - 1] = point
      ring.push({ hash: xxhash32(name), seat })
    }
  }
  return ring.sort((a, b) => a.hash - b.hash)
}

function seatAfter(ring: readonly Point[], hash: number, subscribed: ReadonlySet<Seat>): Seat {
  let low = 0
  for (let high = ring.length; low < high; ) {
    const middle = (low + high) >>> 1
    if ((ring[middle] as Point).hash < hash) low = middle + 1
    else high = middle
  }
  for (; ; low++) {
    const { seat } = ring[low % ring.length] as Point
    if (subscribed.has(seat)) return seat
  }
}
