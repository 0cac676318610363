import type { JSX } from 'preact'
import type { MemberView } from '../view.ts'
import { ActionButton, Empty, Panel, Scroller } from './panel.tsx'

/** A short name by member id: the instance or client id, and the member id's end if another has that name too. */
export function memberLabels(members: readonly MemberView[]): Map<string, string> {
  const nameOf = ({ instanceId, clientId, memberId }: MemberView): string =>
    instanceId || clientId || memberId
  const uses = new Map<string, number>()
  for (const name of members.map(nameOf)) uses.set(name, (uses.get(name) ?? 0) + 1)
  return new Map(
    members.map((member) => {
      const name = nameOf(member)
      return [member.memberId, uses.get(name) === 1 ? name : `${name} …${member.memberId.slice(-6)}`]
    }),
  )
}

interface Props {
  members: MemberView[]
  onExpire: ((memberId: string) => void) | null
}

export function Members({ members, onExpire }: Props): JSX.Element {
  const labels = memberLabels(members)
  return (
    <Panel title="Members" tools={<span class="muted">{members.length}</span>}>
      {members.length === 0 ? (
        <Empty>No members. A consumer that assigns partitions to itself commits without joining.</Empty>
      ) : (
        <Scroller label="Member list">
          <ul class="members">
            {members.map(({ memberId, host, assignment }) => (
              <li key={memberId}>
                <div>
                  <strong>
                    <bdi>{labels.get(memberId)}</bdi>
                  </strong>
                  {assignment.map((text) => (
                    <bdi key={text} class="tag">
                      {text}
                    </bdi>
                  ))}
                  {assignment.length === 0 && <span class="muted">no partitions</span>}
                  <small class="muted">
                    {host} · <bdi>{memberId}</bdi>
                  </small>
                </div>
                {onExpire && (
                  <ActionButton label={`Expire ${labels.get(memberId)}`} onPress={() => onExpire(memberId)}>
                    Expire
                  </ActionButton>
                )}
              </li>
            ))}
          </ul>
        </Scroller>
      )}
    </Panel>
  )
}
