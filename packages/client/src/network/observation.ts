import { channel } from 'node:diagnostics_channel'
import type { ConnectionOptions, Logger } from '@tidemark/shared'

const requests = channel('tidemark:request')
const disconnects = channel('tidemark:disconnect')

/** Reports what connections do to the log and to `diagnostics_channel`. No message body is ever shown. */
export function observeConnections(
  clientId: string,
  logger: Logger,
): Pick<ConnectionOptions, 'onResponse' | 'onClose'> {
  return {
    onResponse(exchange): void {
      if (requests.hasSubscribers) requests.publish({ clientId, ...exchange })
      if (exchange.throttleTimeMs > 0)
        logger.debug(
          exchange,
          `Broker ${exchange.broker} throttles this client for ${exchange.throttleTimeMs} ms`,
        )
    },
    onClose(error): void {
      if (error.code === 'CLOSED') return
      if (disconnects.hasSubscribers) disconnects.publish({ clientId, broker: error.broker, error })
      logger.debug({ broker: error.broker, code: error.code }, error.message)
    },
  }
}
