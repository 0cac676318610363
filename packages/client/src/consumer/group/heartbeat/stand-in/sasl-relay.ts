// Runs a SASL mechanism on one thread for a connection on another. Either side gives up by closing the port.
import { on, once } from 'node:events'
import { MessageChannel, type MessagePort } from 'node:worker_threads'
import { type Address, KafkaError, type SaslMechanism, systemRuntime } from '@tidemark/shared'

/** The connection's side. */
export function relayedMechanism(
  mechanism: string,
  ask: (address: Address, port: MessagePort) => void,
): SaslMechanism {
  return {
    mechanism,
    async authenticate({ host, port, exchange, signal }) {
      const { port1, port2 } = new MessageChannel()
      ask({ host, port }, port2)
      try {
        for await (const [message] of on(port1, 'message', { signal, close: ['close'] })) {
          if (message === null) return
          port1.postMessage(new Uint8Array(await exchange(message)))
        }
      } finally {
        port1.close()
      }
      throw new KafkaError('SASL_AUTHENTICATION_FAILED', `The mechanism ${mechanism} has failed`)
    },
  }
}

/** The mechanism's side. The client's own connections report why a mechanism fails. */
export async function serveMechanism(
  mechanism: SaslMechanism,
  address: Address,
  port: MessagePort,
): Promise<void> {
  const closed = new AbortController()
  const { signal } = closed
  port.once('close', () => closed.abort())
  async function exchange(message: Uint8Array | string): Promise<Buffer> {
    // A view would take all of its pool's memory along.
    port.postMessage(typeof message === 'string' ? message : new Uint8Array(message))
    const [answer] = await once(port, 'message', { signal })
    return Buffer.from(answer)
  }
  await mechanism.authenticate({ ...address, signal, runtime: systemRuntime, exchange }).then(
    () => port.postMessage(null),
    () => undefined,
  )
  port.close()
}
