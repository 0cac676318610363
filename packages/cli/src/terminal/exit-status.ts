import { KafkaError, messageOf } from '@tidemark/shared'
import type { Terminal } from './terminal.ts'

export const EXIT = { success: 0, failure: 1, usage: 2, connection: 3 } as const

const SIGNAL_NUMBERS = { SIGINT: 2, SIGPIPE: 13, SIGTERM: 15 }
const USAGE_CODES = ['INVALID_OPTION', 'INVALID_ARGUMENT']
const CONNECTION_CODES = [
  'CONNECTION_FAILED',
  'NETWORK_EXCEPTION',
  'TLS_FAILED',
  'SASL_AUTHENTICATION_FAILED',
  'UNSUPPORTED_SASL_MECHANISM',
  'ILLEGAL_SASL_STATE',
]

/** The libraries name their options; the command has flags for the same things. */
const FLAGS_FOR_OPTIONS: readonly (readonly [RegExp, string])[] = [
  [/^(createClient|startMockCluster|run\w*Conformance|\w+Offsets|\w+OffsetStore|unblock): /, ''],
  [/^schemaRegistry: option "url"/, '--registry'],
  [/option "timeoutMs"/, '--timeout, in milliseconds,'],
  [/Option "brokers"/, '--brokers'],
  [/the "tls" option/g, '--tls'],
  [/"tls\.ca"/g, '--tls-ca'],
  [/"tls\.cert" and "tls\.key"/g, '--tls-cert and --tls-key'],
  [/the "sasl" option/g, '--sasl-mechanism'],
  [/the control port needs a token/, '$& in TIDEMARK_CONTROL_TOKEN'],
  [/option "connect"/, 'the ZooKeeper address'],
  [/option "control\.token"/, 'TIDEMARK_CONTROL_TOKEN'],
]

/** The command line or a file is wrong, and the same command will fail again. */
export class UsageError extends Error {}

/** Why a command was told to stop. A closed pipe counts as SIGPIPE, as it does for other tools. */
export class Interruption extends Error {
  readonly status: number

  constructor(signal: keyof typeof SIGNAL_NUMBERS) {
    super(signal)
    this.status = 128 + SIGNAL_NUMBERS[signal]
  }
}

/** Whether `error` says only that the command was told to stop. */
export function isInterruption(error: unknown, signal: AbortSignal): boolean {
  if (!signal.aborted || !(signal.reason instanceof Interruption)) return false
  return error === signal.reason || (error instanceof Error && isInterruption(error.cause, signal))
}

/** Runs work whose normal end is Ctrl-C or a closed pipe. */
export async function untilInterrupted(signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  try {
    await work()
  } catch (error) {
    if (!isInterruption(error, signal)) throw error
  }
}

/** Prints a failure and gives the exit status for it. */
export function reportFailure(error: unknown, terminal: Terminal): number {
  const { signal } = terminal
  if (isInterruption(error, signal)) return (signal.reason as Interruption).status
  const cause = error instanceof KafkaError && error.code === 'ABORTED' ? (error.cause ?? error) : error
  terminal.error(FLAGS_FOR_OPTIONS.reduce((text, [name, flag]) => text.replace(name, flag), messageOf(cause)))
  return statusOf(cause)
}

function statusOf(error: unknown): number {
  if (error instanceof UsageError) return EXIT.usage
  if (!(error instanceof KafkaError)) return EXIT.failure
  if (USAGE_CODES.includes(error.code)) return EXIT.usage
  if (CONNECTION_CODES.includes(error.code)) return EXIT.connection
  return error.cause instanceof KafkaError ? statusOf(error.cause) : EXIT.failure
}
