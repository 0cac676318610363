import type { ConnectionOptions as TlsOptions } from 'node:tls'
import {
  checkOptions,
  ENVIRONMENT_OPTIONS,
  havingMethod,
  type Logger,
  optionalInteger,
  optionalTls,
  type Runtime,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { MetricsRecorder } from '../metrics/recorder.ts'
import { type SaslOptions, saslSchema } from '../network/sasl-options.ts'

type BrokerList = string | readonly string[]

/** The options of `createClient`. */
export interface ClientOptions {
  /** Where to find the cluster: `['a:9092', 'b:9092']` or `'a:9092,b:9092'`. A function is asked again whenever no broker answers. */
  brokers: BrokerList | (() => BrokerList | Promise<BrokerList>)
  /** Names this client in the broker's logs and quotas. Default `'tidemark'`. */
  clientId?: string
  /** `true`, or the options of Node's `tls.connect`; `cert` and `key` give mutual TLS. */
  tls?: boolean | TlsOptions
  sasl?: SaslOptions
  /** How long one connection may take to open, TLS and SASL included. Default 10000. */
  connectTimeoutMs?: number
  /** How long calls keep trying while no broker has ever answered. Default 3000. */
  bootstrapTimeoutMs?: number
  /** How long a broker may take to answer one request. Default 30000. */
  requestTimeoutMs?: number
  /** How long a call such as a look-up or an admin operation may take, retries included. Default 60000. */
  retryTimeoutMs?: number
  /** A connection that was idle for this long is replaced before its next request. Default 60000. */
  connectionMaxIdleMs?: number
  /** How long a topic may stay unknown before that is an error. Default 3000. */
  missingTopicTimeoutMs?: number
  /** How often to look for new partitions and topics. Default 30000. */
  metadataMaxAgeMs?: number
  /** The largest response to accept. Default 256 MiB. */
  maxResponseBytes?: number
  /** Asks the broker to create a missing topic on first use. Default `false`. */
  autoCreateTopics?: boolean
  /** A pino logger fits. By default, warnings and errors go to standard error. */
  logger?: Logger
  /** Records OpenTelemetry spans and carries their context in headers. Needs `@opentelemetry/api`. */
  tracing?: boolean
  /** `prometheusMetrics()` or `openTelemetryMetrics()`, each from an entry point of its own. */
  metrics?: MetricsRecorder
  /** The clock, randomness and transport. With a mock's `cluster.runtime`, the client follows `advanceTime`. */
  runtime?: Runtime
}

const DEFAULTS = {
  clientId: 'tidemark',
  connectTimeoutMs: 10_000,
  bootstrapTimeoutMs: 3000,
  requestTimeoutMs: 30_000,
  // Twice the time of a request, so that a call outlives one connection that has gone silent.
  retryTimeoutMs: 60_000,
  connectionMaxIdleMs: 60_000,
  missingTopicTimeoutMs: 3000,
  metadataMaxAgeMs: 30_000,
  maxResponseBytes: 256 * 1024 * 1024,
  autoCreateTopics: false,
  tracing: false,
}

/** The plain options with their defaults filled in. It holds no secret. */
export type ClientSettings = Readonly<typeof DEFAULTS>

const schema = v.strictObject({
  brokers: v.union(
    [v.string(), v.array(v.string()), v.function()],
    "must be a list such as ['127.0.0.1:9092'], or a string",
  ),
  clientId: v.optional(v.pipe(v.string(), v.maxBytes(0x7fff))),
  tls: optionalTls,
  sasl: v.optional(saslSchema),
  connectTimeoutMs: optionalInteger(1),
  bootstrapTimeoutMs: optionalInteger(0),
  requestTimeoutMs: optionalInteger(1),
  retryTimeoutMs: optionalInteger(1),
  connectionMaxIdleMs: optionalInteger(1),
  missingTopicTimeoutMs: optionalInteger(0),
  metadataMaxAgeMs: optionalInteger(10),
  maxResponseBytes: optionalInteger(1024),
  autoCreateTopics: v.optional(v.boolean()),
  tracing: v.optional(v.boolean()),
  metrics: v.optional(
    havingMethod('watchConsumer', 'what prometheusMetrics() or openTelemetryMetrics() returns'),
  ),
  ...ENVIRONMENT_OPTIONS,
})

export function clientSettings(options: ClientOptions, owner = 'createClient'): ClientSettings {
  checkOptions(owner, schema, options)
  const entries = Object.entries(DEFAULTS).map(([name, fallback]) => [
    name,
    options[name as keyof ClientSettings] ?? fallback,
  ])
  return Object.fromEntries(entries)
}
