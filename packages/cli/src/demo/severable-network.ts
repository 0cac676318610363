import type { Channel, Transport } from '@tidemark/shared'

/** A network whose cable can be pulled: every connection ends at once, and no new one opens. */
export function severableNetwork(inner: Transport): Transport & { sever(): void } {
  const channels: Channel[] = []
  let severed = false
  return {
    listen: (...args) => inner.listen(...args),
    async connect(...args) {
      const channel = severed ? null : await inner.connect(...args)
      if (channel !== null && !severed) {
        channels.push(channel)
        return channel
      }
      channel?.close()
      throw new Error('The network is severed')
    },
    sever() {
      severed = true
      for (const channel of channels.splice(0)) channel.close()
    },
  }
}
