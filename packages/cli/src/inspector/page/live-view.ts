import { useEffect, useRef, useState } from 'preact/hooks'
import type { View } from '../view.ts'
import { fetchView, reasonOf } from './server.ts'

/** How soon to ask again for something that has not been read yet. */
const EAGER_MS = 250
const MAX_REST_MS = 1000

export interface LiveView {
  /** What to show. It stays as it is during a pause or a selection. */
  view: View | null
  /** The newest answer, which tells whether the cluster is well. */
  latest: View | null
  /** Why the inspector itself could not be asked. */
  failure: string | null
  /** Whether updates are held back because text is selected. */
  selecting: boolean
  refresh(): void
}

/** Keeps asking for the view. While paused it still shows the answer to a new question, then holds that. */
export function useLiveView(groupId: string | null, search: string, paused: boolean): LiveView {
  const [view, setView] = useState<View | null>(null)
  const [latest, setLatest] = useState<View | null>(null)
  const [failure, setFailure] = useState<string | null>(null)
  const [selecting, setSelecting] = useState(false)
  const [round, setRound] = useState(0)
  const pausedNow = useRef(paused)
  pausedNow.current = paused

  useEffect(() => {
    let timer: number | undefined
    let stopped = false
    let answered = false
    async function ask(): Promise<void> {
      const next = await fetchView(groupId, search).catch(reasonOf)
      if (stopped) return
      let restMs = MAX_REST_MS
      setFailure(typeof next === 'string' ? next : null)
      if (typeof next !== 'string') {
        // Replacing a number would drop a selection that touches it.
        const selected = document.getSelection()?.isCollapsed === false
        setSelecting(selected)
        setLatest(next)
        if (!answered || !(pausedNow.current || selected)) setView(next)
        answered ||= next.subject !== null
        const complete = answered && next.unreadGroups === 0
        restMs = complete || next.problem !== null ? Math.min(next.intervalMs, MAX_REST_MS) : EAGER_MS
      }
      timer = setTimeout(ask, restMs)
    }
    void ask()
    return () => {
      stopped = true
      clearTimeout(timer)
    }
  }, [groupId, search, round])

  return { view, latest, failure, selecting, refresh: () => setRound((last) => last + 1) }
}
