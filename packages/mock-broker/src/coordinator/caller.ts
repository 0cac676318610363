/** The client behind a request, and the request's version. */
export interface Caller {
  readonly version: number
  readonly clientId: string
  /** As Kafka stores it: a slash and the IP address. */
  readonly clientHost: string
  /** `host:port` */
  readonly address: string
  /** Only under an authorizer. */
  readonly mayDescribe?: (topic: string) => boolean
}

/** Who a request claims to be. */
export interface MemberIdentity {
  readonly memberId: string
  readonly groupInstanceId: string | null
}

export interface MemberClaim extends MemberIdentity {
  /** The generation of a classic group, or the member's epoch. */
  readonly generationId: number
}

export function isMemberless({ generationId, memberId, groupInstanceId }: MemberClaim): boolean {
  return generationId < 0 && memberId === '' && groupInstanceId === null
}
