import { KafkaError, messageOf, type SaslSession } from '@tidemark/shared'

/** OAuth 2.0's client credentials grant. */
export interface ClientCredentials {
  tokenEndpoint: string
  clientId: string
  clientSecret: string
  scope?: string
  /** More form fields for the token request, such as `audience`. */
  parameters?: Record<string, string>
}

interface Grant {
  token: string
  lifetimeMs: number
}

const MAX_RESPONSE_BYTES = 1024 * 1024
const UNSTATED_LIFETIME_SECONDS = 60

/** A token source that all connections share. It asks again halfway through a token's life. */
export function clientCredentialsTokens(
  credentials: ClientCredentials,
): (session: SaslSession) => Promise<string> {
  let cached: { token: string; until: number } | undefined
  let asking: Promise<Grant> | undefined
  return async ({ runtime: { clock }, signal }) => {
    if (cached !== undefined && clock.monotonic() < cached.until) return cached.token
    asking ??= requestToken(credentials, signal).finally(() => {
      asking = undefined
    })
    const { token, lifetimeMs } = await asking
    cached = { token, until: clock.monotonic() + lifetimeMs / 2 }
    return token
  }
}

async function requestToken(credentials: ClientCredentials, signal: AbortSignal): Promise<Grant> {
  const url = new URL(credentials.tokenEndpoint)
  const failure = (problem: string, retriable: boolean): KafkaError =>
    new KafkaError(
      'SASL_AUTHENTICATION_FAILED',
      `the token endpoint ${url.origin}${url.pathname} ${problem}`,
      { retriable },
    )
  const { status, text } = await post(url, credentials, signal).catch((cause: unknown) => {
    throw failure(`cannot be reached: ${messageOf(cause)}`, true)
  })
  const { access_token: token, expires_in: seconds, error } = parseObject(text)
  if (status !== 200) {
    // Only the standard error name is shown: a description could quote the secret.
    const name = typeof error === 'string' && /^[a-z]+_[a-z_]+$/.test(error) ? ` (${error})` : ''
    throw failure(`answered ${status}${name}`, status >= 500 || status === 429 || status === 408)
  }
  if (typeof token !== 'string') throw failure('answered without an access_token', false)
  return { token, lifetimeMs: 1000 * (Number(seconds) > 0 ? Number(seconds) : UNSTATED_LIFETIME_SECONDS) }
}

async function post(
  url: URL,
  { clientId, clientSecret, scope, parameters }: ClientCredentials,
  signal: AbortSignal,
): Promise<{ status: number; text: string }> {
  const { Client } = await import('undici')
  const client = new Client(url.origin, { maxResponseSize: MAX_RESPONSE_BYTES })
  const basic = Buffer.from(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`)
  try {
    const response = await client.request({
      method: 'POST',
      path: url.pathname + url.search,
      headers: {
        accept: 'application/json',
        authorization: `Basic ${basic.toString('base64')}`,
        'content-type': 'application/x-www-form-urlencoded',
      },
      body: String(
        new URLSearchParams({ ...parameters, ...(scope && { scope }), grant_type: 'client_credentials' }),
      ),
      signal,
    })
    return { status: response.statusCode, text: await response.body.text() }
  } finally {
    await client.destroy()
  }
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text))
  } catch {
    return {}
  }
}
