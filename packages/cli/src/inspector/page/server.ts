// The page's requests to the inspector.
import type { Action, Decimal, View } from '../view.ts'
import { token } from './route.ts'

/** An action is answered after a whole reading, which can run into several of the client's time-outs. */
const TIMEOUT_MS = { read: 10_000, act: 60_000 }

export function fetchView(groupId: string | null, search: string): Promise<View> {
  return call(`view?${new URLSearchParams({ search, ...(groupId === null ? {} : { group: groupId }) })}`)
}

export async function fetchFields(groupId: string, offset: Decimal): Promise<string> {
  return (await call<{ fields: string }>(`record?${new URLSearchParams({ group: groupId, offset })}`)).fields
}

export async function fetchParts(groupId: string, offset: Decimal): Promise<string[]> {
  return (await call<{ parts: string[] }>(`event?${new URLSearchParams({ group: groupId, offset })}`)).parts
}

export async function sendAction(action: Action): Promise<string> {
  return (await call<{ message: string }>('action', action)).message
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

async function call<Reply>(path: string, action?: Action): Promise<Reply> {
  const headers = new Headers({ 'content-type': 'application/json' })
  if (token() !== null) headers.set('authorization', `Bearer ${token()}`)
  const response = await fetch(`api/${path}`, {
    headers,
    signal: AbortSignal.timeout(action ? TIMEOUT_MS.act : TIMEOUT_MS.read),
    ...(action && { method: 'POST', body: JSON.stringify(action) }),
  }).catch(() => {
    throw new Error('The inspector does not answer. Is the tidemark command still running?')
  })
  if (response.ok) return response.json()
  if (response.status === 401)
    throw new Error(
      'Open the whole address that the command printed, with its token. If TIDEMARK_UI_TOKEN is set, add #token= and its value.',
    )
  const refusal = (await response.json().catch(() => null)) as { error?: { message?: string } } | null
  throw new Error(refusal?.error?.message ?? `The inspector answered with status ${response.status}.`)
}
