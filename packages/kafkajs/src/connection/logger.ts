import type { Logger as EngineLogger } from '@tidemark/client'

/** How much to log. The environment variable `KAFKAJS_LOG_LEVEL` overrides it, by name. */
export const logLevel = { NOTHING: 0, ERROR: 1, WARN: 2, INFO: 4, DEBUG: 5 } as const
export type logLevel = (typeof logLevel)[keyof typeof logLevel]

/** A message and its fields. */
export interface LoggerEntryContent {
  readonly timestamp: string
  readonly message: string
  readonly [field: string]: unknown
}

/** What a `logCreator`'s function receives. */
export interface LogEntry {
  namespace: string
  level: logLevel
  label: string
  log: LoggerEntryContent
}

/** Makes the function that writes log entries. */
export type logCreator = (level: logLevel) => (entry: LogEntry) => void

type Log = (message: string, fields?: object) => void

/** The logger of a `Kafka` or of one of its parts. */
export interface Logger {
  error: Log
  warn: Log
  info: Log
  debug: Log
  namespace(name: string, level?: logLevel): Logger
  setLogLevel(level: logLevel): void
}

function writeToConsole({ namespace, label, log }: LogEntry): void {
  const message = namespace ? `[${namespace}] ${log.message}` : log.message
  const method = label === 'DEBUG' ? 'log' : (label.toLowerCase() as 'error' | 'warn' | 'info')
  let line: string
  try {
    line = JSON.stringify({ level: label, ...log, message })
  } catch {
    // A handler's error may be circular, as those of HTTP clients often are.
    line = JSON.stringify({
      level: label,
      timestamp: log.timestamp,
      logger: log.logger,
      message,
      stack: log.stack,
    })
  }
  console[method](line)
}

export function createLogger(wanted: logLevel = logLevel.INFO, creator?: logCreator): Logger {
  const forced = new Map(Object.entries(logLevel)).get(process.env.KAFKAJS_LOG_LEVEL?.toUpperCase() ?? '')
  let common = forced ?? wanted
  const write = creator ? creator(common) : writeToConsole

  function named(namespace: string, own?: logLevel): Logger {
    const at =
      (label: keyof typeof logLevel): Log =>
      (message, fields) => {
        const level = logLevel[label]
        if (level > (own ?? common)) return
        const log = { timestamp: new Date().toISOString(), logger: 'kafkajs', message, ...fields }
        write({ namespace, level, label, log })
      }
    return {
      error: at('ERROR'),
      warn: at('WARN'),
      info: at('INFO'),
      debug: at('DEBUG'),
      namespace: (name, level) => named(name, level === undefined ? undefined : (forced ?? level)),
      setLogLevel(level): void {
        common = level
      },
    }
  }
  return named('')
}

/** Loggers written for kafkajs call `JSON.stringify` on the fields, which throws on the engine's bigints. */
function withoutBigints(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value)
  if (Array.isArray(value)) return value.map(withoutBigints)
  if (value?.constructor !== Object) return value
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withoutBigints(field)]))
}

/** Sends the engine's log to a kafkajs logger. */
export function engineLogger(logger: Logger): EngineLogger {
  const at =
    (level: keyof EngineLogger): EngineLogger['info'] =>
    (fields, message) =>
      logger[level](message, withoutBigints({ ...fields }) as object)
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
}
