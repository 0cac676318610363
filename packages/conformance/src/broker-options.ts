import type { ConnectionOptions } from 'node:tls'
import {
  checkOptions,
  nonEmptyText,
  oauthBearerMechanism,
  optionalTls,
  passwordMechanism,
  SASL_MECHANISMS,
  type SaslMechanism,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { BrokerControls } from './probe/controls.ts'
import type { Access } from './probe/target.ts'
import { RUN_OPTIONS, type RunOptions } from './run/run-cases.ts'

/** How the suite logs in: with a password, a token, or a mechanism of your own. */
export type ConformanceSasl =
  | { mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512'; username: string; password: string }
  | { mechanism: 'OAUTHBEARER'; token: string | (() => string | Promise<string>) }
  | SaslMechanism

/** The options of `runConformance`. */
export interface ConformanceOptions extends RunOptions {
  /** `['a:9092', 'b:9092']` or `'a:9092,b:9092'`. There is no default. */
  brokers: string | readonly string[]
  controls?: BrokerControls
  /** Runs the AUTH cases, which create ACLs on their own topics and groups. The login must not be a super user. */
  acls?: boolean
  /** `true`, or the options of Node's `tls.connect`. */
  tls?: boolean | ConnectionOptions
  sasl?: ConformanceSasl
  /** Starts the name of each topic, group and transactional id; `tidemark-conformance` by default. */
  prefix?: string
}

const control = v.optional(v.function())

const SASL = v.lazy((input) => {
  const given = (input ?? {}) as Partial<SaslMechanism>
  if (given.authenticate !== undefined)
    return v.looseObject({ mechanism: nonEmptyText, authenticate: v.function() })
  if (given.mechanism === 'OAUTHBEARER')
    return v.strictObject({ mechanism: nonEmptyText, token: v.union([nonEmptyText, v.function()]) })
  const mechanism = v.picklist(SASL_MECHANISMS)
  return v.strictObject({ mechanism, username: nonEmptyText, password: nonEmptyText })
})

export const DEFAULT_PREFIX = 'tidemark-conformance'

/** The schema entries that both suites share. */
export const CLUSTER_OPTIONS: v.ObjectEntries = {
  brokers: v.union([v.string(), v.array(v.string())]),
  tls: optionalTls,
  sasl: v.optional(SASL),
  prefix: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^[\w.-]{1,80}$/, 'must be 1 to 80 letters, digits, dots, dashes or underscores'),
    ),
  ),
  ...RUN_OPTIONS,
}

const SCHEMA = v.strictObject({
  ...CLUSTER_OPTIONS,
  acls: v.optional(v.boolean()),
  controls: v.optional(
    v.strictObject({
      advanceTime: control,
      now: control,
      compact: control,
      moveLeader: control,
      moveCoordinator: control,
      restartNode: control,
    }),
  ),
})

export function checkConformanceOptions(options: ConformanceOptions): void {
  checkOptions('runConformance', SCHEMA, options)
}

function mechanismFor(sasl: ConformanceSasl): SaslMechanism {
  if ('authenticate' in sasl) return sasl
  if (sasl.mechanism === 'OAUTHBEARER') {
    const { token } = sasl
    return oauthBearerMechanism(async () => (typeof token === 'string' ? token : token()))
  }
  return passwordMechanism(sasl)
}

export function accessFor({ tls, sasl, acls = false }: ConformanceOptions): Access {
  return { tls: tls === true ? {} : tls || undefined, sasl: sasl && mechanismFor(sasl), acls }
}
