import { apis, type Runtime, systemRuntime } from '@tidemark/shared'

type Lost = 'request' | 'response'

export interface LossyLink {
  runtime: Runtime
  /** Cuts the connection of the next Produce request. The client hears of it only after `meanwhile`. */
  loseNextProduce(lost: Lost, meanwhile?: () => Promise<void>): void
}

/** A network on which a real broker can miss a request, or a client its response. */
export function lossyLink(): LossyLink {
  let plan: { lost: Lost; meanwhile?: () => Promise<void> } | undefined
  const { transport } = systemRuntime
  const connect: Runtime['transport']['connect'] = async (address, options, events) => {
    let hit: typeof plan
    const cut = (): void => void Promise.resolve(hit?.meanwhile?.()).finally(() => channel.close())
    const channel = await transport.connect(address, options, {
      ...events,
      onFrame: (frame) => (hit === undefined ? events.onFrame(frame) : cut()),
    })
    const write = channel.write.bind(channel)
    channel.write = (chunks): boolean => {
      if (plan !== undefined && chunks[0]?.readInt16BE(4) === apis.Produce.key)
        [hit, plan] = [plan, undefined]
      if (hit?.lost !== 'request') return write(chunks)
      cut()
      return true
    }
    return channel
  }
  return {
    runtime: { ...systemRuntime, transport: { connect, listen: (...args) => transport.listen(...args) } },
    loseNextProduce(lost, meanwhile): void {
      plan = { lost, meanwhile }
    },
  }
}
