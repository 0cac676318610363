// The address's fragment holds what is shown and how, so links, reloading and the back button work.
import { useEffect, useState } from 'preact/hooks'

/** A group's id, null for all topics, or undefined while the user has not chosen. */
export type Choice = string | null | undefined

function fragment(): URLSearchParams {
  const parameters = new URLSearchParams(location.hash.slice(1))
  const secret = parameters.get('token')
  // A token has no spaces, so one that appears was typed as a plus sign.
  if (secret !== null) parameters.set('token', secret.replaceAll(' ', '+'))
  return parameters
}

export function token(): string | null {
  return fragment().get('token')
}

/** It keeps the token and the settings. */
export function linkTo(groupId: string | null): string {
  const rest = [...fragment()].filter(([name]) => name !== 'group' && name !== 'topics')
  return `#${new URLSearchParams([groupId === null ? ['topics', 'all'] : ['group', groupId], ...rest])}`
}

function useFragment(): URLSearchParams {
  const [, setHash] = useState(location.hash)
  useEffect(() => {
    const follow = (): void => setHash(location.hash)
    addEventListener('hashchange', follow)
    follow()
    return () => removeEventListener('hashchange', follow)
  }, [])
  return fragment()
}

export function useChoice(): Choice {
  const parameters = useFragment()
  return parameters.get('group') ?? (parameters.has('topics') ? null : undefined)
}

/** One of `options`, kept in the address. Changing it adds no step to the history. */
export function useSetting<Value extends string>(
  name: string,
  options: readonly Value[],
  usual: NoInfer<Value>,
): [Value, (value: Value) => void] {
  const wordFor = (option: string): string => option.toLowerCase().replaceAll(' ', '-')
  const word = useFragment().get(name)
  function choose(value: Value): void {
    const parameters = fragment()
    parameters.set(name, wordFor(value))
    location.replace(`#${parameters}`)
  }
  return [options.find((option) => wordFor(option) === word) ?? usual, choose]
}
