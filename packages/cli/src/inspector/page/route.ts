// The address's fragment holds what is shown, so links, reloading and the back button work.
import { useEffect, useState } from 'preact/hooks'

/** A group's id, null for all topics, or undefined while the user has not chosen. */
export type Choice = string | null | undefined

function fragment(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1))
}

function choice(): Choice {
  return fragment().get('group') ?? (fragment().has('topics') ? null : undefined)
}

export function token(): string | null {
  // A token has no spaces, so one that appears was typed as a plus sign.
  return fragment().get('token')?.replaceAll(' ', '+') ?? null
}

export function linkTo(groupId: string | null): string {
  const parameters = new URLSearchParams(groupId === null ? { topics: 'all' } : { group: groupId })
  const secret = token()
  if (secret !== null) parameters.set('token', secret)
  return `#${parameters}`
}

export function useChoice(): Choice {
  const [current, setCurrent] = useState(choice)
  useEffect(() => {
    const follow = (): void => setCurrent(choice())
    addEventListener('hashchange', follow)
    follow()
    return () => removeEventListener('hashchange', follow)
  }, [])
  return current
}
