import type { Call } from './call.ts'

const markers = new WeakMap<Call, string>()
let markersMade = 0

/**
 * The call whose handler is executing right now, after one of its own `await`s; otherwise null.
 *
 * AsyncLocalStorage would tell, but on Node 20 it slows every promise in the process. This costs nothing
 * until it is asked: a uniquely named function awaits each call, and V8's asynchronous stack trace then
 * ends in the one that waits for the present code. A handler that it cannot see only makes a drain wait.
 */
export function callingHandler(calls: readonly Call[]): Call | null {
  if (calls.length === 0) return null
  for (const call of calls) if (!markers.has(call)) mark(call)
  const names = new Set(functionsOnStack())
  return calls.find((call) => names.has(markers.get(call) as string)) ?? null
}

function mark(call: Call): void {
  const name = `tidemarkHandler${markersMade++}`
  const marker = async (): Promise<void> => void (await call.ended)
  markers.set(call, name)
  void Object.defineProperty(marker, 'name', { value: name })()
}

function functionsOnStack(): (string | null)[] {
  const { prepareStackTrace, stackTraceLimit } = Error
  // Reflect.set does not throw where the intrinsics are frozen.
  Reflect.set(Error, 'stackTraceLimit', 200)
  Reflect.set(Error, 'prepareStackTrace', (_: Error, sites: NodeJS.CallSite[]) =>
    sites.map((site) => site.getFunctionName()),
  )
  const names: unknown = new Error().stack
  Reflect.set(Error, 'prepareStackTrace', prepareStackTrace)
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit)
  return Array.isArray(names) ? names : []
}
