// What a connection says before it serves requests: version negotiation, then SASL.
import { ErrorCode, errorName } from '../errors/error-codes.ts'
import { KafkaError, messageOf } from '../errors/kafka-error.ts'
import { ApiVersions } from '../generated/api-versions.ts'
import { SaslAuthenticate } from '../generated/sasl-authenticate.ts'
import { SaslHandshake } from '../generated/sasl-handshake.ts'
import { formatAddress } from '../runtime/address.ts'
import type { SaslMechanism, SaslSession } from '../sasl/mechanism.ts'
import type { Api, Draft } from '../wire/codec.ts'
import { BrokerVersions, type VersionRange } from './versions.ts'

/** Sends a request ahead of those that wait for the handshake. */
export type Send = <Request, Response>(
  api: Api<Request, Response>,
  request: Draft<Request>,
  versions: VersionRange,
) => Promise<Response>

const SOFTWARE = { clientSoftwareName: 'tidemark', clientSoftwareVersion: '0.1.0' }

export async function negotiate(send: Send, broker: string): Promise<BrokerVersions> {
  // Version 3 came with Kafka 2.4 and is the first to carry the cluster's features.
  let response = await send(ApiVersions, SOFTWARE, { version: 3 })
  if (response.errorCode === ErrorCode.UNSUPPORTED_VERSION)
    response = await send(ApiVersions, {}, { version: 0 })
  if (response.errorCode === ErrorCode.NONE) return new BrokerVersions(broker, response)
  const code = errorName(response.errorCode)
  throw new KafkaError(code, `Broker ${broker} refused to list its versions: ${code}`, { broker })
}

/** Gives the lifetime of the session in milliseconds, or 0 if it has no end. */
export async function authenticate(
  send: Send,
  sasl: SaslMechanism,
  context: Omit<SaslSession, 'exchange'>,
): Promise<number> {
  const broker = formatAddress(context)
  const offer = await send(SaslHandshake, { mechanism: sasl.mechanism }, { minVersion: 1, maxVersion: 1 })
  if (offer.errorCode !== ErrorCode.NONE) {
    const problem =
      offer.errorCode === ErrorCode.ILLEGAL_SASL_STATE
        ? 'does not expect SASL on this port; remove the "sasl" option or use the port of its SASL listener'
        : `does not accept SASL ${sasl.mechanism}; it accepts ${offer.mechanisms.join(', ') || 'no mechanism'}`
    throw new KafkaError(errorName(offer.errorCode), `Broker ${broker} ${problem}`, { broker })
  }
  let lifetimeMs = 0
  async function exchange(message: Uint8Array | string): Promise<Buffer> {
    const answer = await send(SaslAuthenticate, { authBytes: Buffer.from(message) }, { maxVersion: 2 })
    if (answer.errorCode !== ErrorCode.NONE) {
      const code = errorName(answer.errorCode)
      throw new KafkaError(code, answer.errorMessage || code)
    }
    lifetimeMs = Number(answer.sessionLifetimeMs)
    return answer.authBytes
  }
  try {
    await sasl.authenticate({ ...context, exchange })
  } catch (cause) {
    // Only a KafkaError that is not retriable is a verdict. Any other failure is that of a token
    // source or of the network, and the next connection may do better.
    const retriable = !(cause instanceof KafkaError) || cause.retriable
    throw new KafkaError(
      'SASL_AUTHENTICATION_FAILED',
      `SASL ${sasl.mechanism} authentication with broker ${broker} failed: ${messageOf(cause)}`,
      { broker, cause, retriable },
    )
  }
  return lifetimeMs
}
