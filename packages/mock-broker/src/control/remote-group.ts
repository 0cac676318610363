import type { CommitFinding } from '../coordinator/offsets/commit-audit.ts'
import type { MockGroup } from '../inspect/group.ts'
import type { MockGroupDescription, MockGroupMember } from '../inspect/group-description.ts'
import { type ControlLink, path } from './control-link.ts'

/** The same members, with every method made asynchronous. */
export type Remote<T> = {
  readonly [Name in keyof T]: T[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : T[Name]
}

/** A group of a mock cluster in another process. */
export type RemoteMockGroup = Remote<MockGroup>

export function remoteGroup(link: ControlLink, id: string): RemoteMockGroup {
  const base = path`/groups/${id}`
  const describe = (): Promise<MockGroupDescription | null> => link.get(base)
  const members = async (): Promise<MockGroupMember[]> => (await describe())?.members ?? []
  return {
    id,
    describe,
    members,
    committed: async (topic, partition) =>
      (await link.get<{ nextOffset: bigint | null }>(base + path`/committed/${topic}/${partition}`))
        .nextOffset,
    assignments: async () =>
      Object.fromEntries((await members()).map(({ memberId, assignment }) => [memberId, assignment])),
    deliveries: (topic, partition) => link.get(base + path`/deliveries/${topic}/${partition}`),
    configure: (config) => link.post(`${base}/configure`, { config }),
    expireLocks: (memberId) => link.post(`${base}/expire-locks`, { memberId }),
    log: () => link.get(`${base}/log`),
    findings: async () =>
      (await link.get<CommitFinding[]>('/findings')).filter(({ groupId }) => groupId === id),
    waitForCommit: (positions, options) =>
      link.wait(`${base}/wait-for-commit`, { ...options, positions: [positions].flat() }),
    waitUntilStable: (options = {}) => link.wait(`${base}/wait-until-stable`, options),
    moveCoordinator: (node, options) => link.post(`${base}/move-coordinator`, { ...options, node }),
    expireMember: (memberId) => link.post(`${base}/expire-member`, { memberId }),
  }
}
