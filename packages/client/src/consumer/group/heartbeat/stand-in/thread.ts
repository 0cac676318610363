import { Worker } from 'node:worker_threads'
import { systemClock, type Timer } from '@tidemark/shared'
import type { Appointment } from './messages.ts'
import { threadCode } from './thread-code.ts'

/** A program that makes one consumer after another gets one thread. */
const LINGER_MS = 60_000

let thread: Worker | null = null
let ending: Timer | undefined
const listeners = new Set<(error: unknown) => void>()

/** Gives the heartbeat thread one more member to watch. Call the result when that is over. */
export function appoint(appointment: Appointment, failed: (error: unknown) => void): () => void {
  thread ??= startThread()
  ending?.cancel()
  listeners.add(failed)
  const release = (): void => {
    if (!listeners.delete(failed) || listeners.size > 0) return
    ending = systemClock.setTimer(LINGER_MS, () => {
      void thread?.terminate()
      thread = null
    })
    ending.unref()
  }
  try {
    thread.postMessage(appointment, [appointment.port])
  } catch (error) {
    release()
    throw error
  }
  return release
}

function startThread(): Worker {
  // The program's flags and NODE_OPTIONS may preload modules, which have no business here.
  const { NODE_OPTIONS, ...env } = process.env
  const started = new Worker(threadCode(), { eval: true, execArgv: [], env, name: 'tidemark heartbeats' })
  started.on('error', (error) => {
    if (thread === started) thread = null
    for (const failed of listeners) failed(error)
  })
  started.unref()
  return started
}
