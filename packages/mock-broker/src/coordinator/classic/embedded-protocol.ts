// The bytes that classic members pass through the coordinator. They are the members' own business, so
// bytes that do not parse are never an error here.
import {
  decodeAssignment,
  decodeSubscription,
  type JoinGroupRequestProtocol,
  type MemberAssignment,
  type Subscription,
} from '@tidemark/shared'

export const CONSUMER_PROTOCOL = 'consumer'

type Protocols = readonly JoinGroupRequestProtocol[]

export function readSubscription(bytes: Buffer): Subscription | null {
  const whole = tryDecode(decodeSubscription, bytes)
  if (whole !== null || bytes.length < 2) return whole
  // Some clients write a version 0 body under a higher version. Kafka reads only that much.
  return tryDecode(decodeSubscription, Buffer.concat([Buffer.alloc(2), bytes.subarray(2)]))
}

export function readAssignment(bytes: Buffer): MemberAssignment | null {
  return tryDecode(decodeAssignment, bytes)
}

/** Whether one of the `offered` protocols suits every member. */
export function sharesProtocol(members: readonly Protocols[], offered: Protocols): boolean {
  return offered.some(({ name }) => supportedByAll(members, name))
}

/** Each member votes for the first of its protocols that all members support. */
export function electProtocol(members: readonly Protocols[]): string | null {
  const names = members[0]?.map(({ name }) => name) ?? []
  const votes = new Map(names.filter((name) => supportedByAll(members, name)).map((name) => [name, 0]))
  for (const protocols of members) {
    const choice = protocols.find(({ name }) => votes.has(name))
    if (choice !== undefined) votes.set(choice.name, (votes.get(choice.name) ?? 0) + 1)
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null
}

export function sameProtocols(a: Protocols, b: Protocols): boolean {
  return (
    a.length === b.length &&
    a.every(({ name, metadata }, index) => name === b[index]?.name && metadata.equals(b[index].metadata))
  )
}

function supportedByAll(members: readonly Protocols[], name: string): boolean {
  return members.every((protocols) => protocols.some((protocol) => protocol.name === name))
}

function tryDecode<T>(decode: (bytes: Buffer) => T, bytes: Buffer): T | null {
  try {
    return decode(bytes)
  } catch {
    return null
  }
}
