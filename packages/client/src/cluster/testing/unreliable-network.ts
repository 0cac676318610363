import { type Channel, type Runtime, sleep, type Transport } from '@tidemark/shared'

/** What an address of a name does. `'stalls'` lists its versions and then answers nothing. */
export type Behaviour = 'works' | 'refuses' | 'drops packets' | 'hangs up' | 'says nothing' | 'stalls'

interface UnreliableNetwork {
  runtime: Runtime
  /** Silences the connections that are open, and tells neither end. */
  forgetConnections(): void
}

/** A network on which every name has one address for each of `addresses`, all in front of 127.0.0.1. */
export function unreliableNetwork(runtime: Runtime, addresses: Behaviour[] = ['works']): UnreliableNetwork {
  const { clock, transport } = runtime
  const ips = addresses.map((_, index) => `192.0.2.${index + 1}`)
  const links: { writesLeft: number }[] = []

  const connect: Transport['connect'] = async ({ port }, options, events): Promise<Channel> => {
    const behaviour = addresses[ips.indexOf(options.ip ?? '')]
    if (behaviour === 'drops packets') await sleep(clock, 3_600_000, options.signal)
    const target = { host: '127.0.0.1', port: behaviour === 'refuses' ? 1 : port }
    const channel = await transport.connect(target, options, events)
    const link = { writesLeft: behaviour === 'works' ? Infinity : Number(behaviour === 'stalls') }
    links.push(link)
    if (behaviour === 'hangs up') channel.close()
    const write = channel.write.bind(channel)
    channel.write = (chunks): boolean => link.writesLeft-- <= 0 || write(chunks)
    return channel
  }

  return {
    runtime: {
      ...runtime,
      transport: { connect, resolve: async () => ips, listen: (...given) => transport.listen(...given) },
    },
    forgetConnections(): void {
      for (const link of links) link.writesLeft = 0
    },
  }
}
