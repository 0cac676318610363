import { isUsableToken, optionalInteger, TOKEN_RULE } from '@tidemark/shared'
import * as v from 'valibot'

/** Where the HTTP control port listens, and whom it serves. */
export interface MockControlOptions {
  /** `127.0.0.1` by default, wherever the brokers listen. Any host but loopback needs a token. */
  host?: string
  /** A free one by default. */
  port?: number
  /** What every request must send as `Authorization: Bearer TOKEN`. */
  token?: string
  /** Names that callers may reach it by, besides loopback, its own address and `advertisedHost`. */
  allowedHosts?: readonly string[]
  /** The largest request body; 64 MiB by default. */
  maxBodyBytes?: number
}

export const DEFAULT_MAX_BODY_BYTES = 64 * 1024 * 1024

export const tokenSchema: v.GenericSchema = v.pipe(v.string(), v.check(isUsableToken, TOKEN_RULE))

const hostName = v.pipe(
  v.string(),
  v.regex(
    /^([\w.-]+|[\da-f.]*:[\da-f.]*:[\da-f:.]*)$/i,
    'must be a host name or address, without a port or brackets',
  ),
)
const optionsSchema = v.strictObject({
  host: v.optional(hostName),
  port: optionalInteger(0, 65_535),
  token: v.optional(tokenSchema),
  allowedHosts: v.optional(v.array(hostName)),
  maxBodyBytes: optionalInteger(1, 500 * 1024 * 1024),
})
const switchSchema = v.boolean('must be true, or an object such as { port: 9099 }')

export const controlSchema: v.GenericSchema = v.lazy((input) =>
  typeof input === 'object' ? optionsSchema : switchSchema,
)
