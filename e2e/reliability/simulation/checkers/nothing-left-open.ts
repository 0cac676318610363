import type { Evidence } from './evidence.ts'

/** A closed client has no timer and no connection, and neither has the closed broker. */
export function* nothingLeftOpen({ world, history }: Evidence): Iterable<string> {
  const { clock, transport } = world.runtime
  yield* history.leaks
  if (clock.pendingTimers > 0) yield `${clock.pendingTimers} timers are left`
  if (transport.openChannels > 0) yield `${transport.openChannels} connection ends are left`
}
