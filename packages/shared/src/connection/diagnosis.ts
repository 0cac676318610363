// Turns the ways in which a socket fails into errors that name the likely cause.
import { KafkaError, messageOf } from '../errors/kafka-error.ts'

export interface Circumstances {
  broker: string
  tls: boolean
  sasl: boolean
  /** `first-request` lasts from the handshake until a request has been answered. */
  stage: 'socket' | 'handshake' | 'first-request' | 'working'
}

const SOCKET_PROBLEMS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused; check that a broker is running on that port',
  ENOTFOUND: 'the host name is not known',
  EAI_AGAIN: 'the host name could not be looked up',
  EHOSTUNREACH: 'there is no route to that host',
  ENETUNREACH: 'there is no route to that network',
}

/** Whether nothing answered at all. */
export function isUnreachable({ cause }: KafkaError): boolean {
  return String((cause as { code?: unknown } | undefined)?.code) in SOCKET_PROBLEMS
}

/** Whether TLS itself refused, as for a certificate that is not trusted. */
export function isTlsFailure(cause: unknown): boolean {
  const code = String((cause as { code?: unknown } | undefined)?.code)
  return /^ERR_(SSL|TLS|OSSL)_|CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)/.test(code)
}

export function diagnose(cause: unknown, { broker, tls, sasl, stage }: Circumstances): KafkaError {
  const code = String((cause as { code?: unknown } | undefined)?.code)
  const detail = cause === undefined ? 'the peer closed the connection' : reasonOf(cause)
  const cannotConnect = (problem: string): KafkaError =>
    new KafkaError('CONNECTION_FAILED', `Cannot connect to ${broker}: ${problem}`, {
      broker,
      cause,
      retriable: true,
    })

  if (stage === 'working' || stage === 'first-request') {
    const hint =
      stage === 'first-request' && !sasl ? '; if this port requires SASL, set the "sasl" option' : ''
    const message = `Lost the connection to broker ${broker}: ${detail}${hint}`
    if (code === 'LIMIT_EXCEEDED')
      return new KafkaError(code, `${message}; see "maxResponseBytes"`, { broker, cause })
    return new KafkaError('NETWORK_EXCEPTION', message, { broker, cause })
  }
  if (tls && isTlsFailure(cause))
    return new KafkaError('TLS_FAILED', `TLS with ${broker} failed: ${detail}${tlsHint(code)}`, {
      broker,
      cause,
    })
  if (detail.includes('speaks TLS'))
    return new KafkaError('TLS_FAILED', `Broker ${broker} requires TLS; set the "tls" option`, {
      broker,
      cause,
    })
  if (stage === 'socket') {
    const hint = tls && code === 'ECONNRESET' ? '; the port may not use TLS' : ''
    return cannotConnect(SOCKET_PROBLEMS[code] ?? `${detail}${hint}`)
  }
  if (cause instanceof KafkaError) return cannotConnect(`${detail}; check the port`)
  const hint = tls ? 'require a client certificate' : 'require TLS'
  return cannotConnect(`${detail} during the handshake; the port may not be Kafka's, or may ${hint}`)
}

function tlsHint(code: string): string {
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH/.test(code)) return '; the port does not use TLS'
  if (/CERTIFICATE_REQUIRED|BAD_CERTIFICATE|CERTIFICATE_UNKNOWN|UNKNOWN_CA/.test(code))
    return '; the broker wants a client certificate that it trusts, in "tls.cert" and "tls.key"'
  return /SELF_SIGNED|^UNABLE_TO_/.test(code) ? '; give the authority\'s certificate in "tls.ca"' : ''
}

/** OpenSSL's messages hold addresses and source paths; its `reason` is the readable part. */
function reasonOf(cause: unknown): string {
  const { reason } = cause as { reason?: unknown }
  return typeof reason === 'string' ? reason : messageOf(cause)
}
