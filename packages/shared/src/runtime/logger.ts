type Log = (fields: object, message: string) => void

/** The part of pino's interface that Tidemark uses; a pino logger fits as it is. */
export interface Logger {
  debug: Log
  info: Log
  warn: Log
  error: Log
}

const ignore: Log = () => undefined

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** The default logger: warnings and errors, one line each, on standard error. A message must stand alone. */
export function stderrLogger(name: string): Logger {
  const at =
    (level: string): Log =>
    (_fields, message) =>
      void process.stderr.write(`${name} ${level}: ${printable(message)}\n`)
  return { debug: ignore, info: ignore, warn: at('warning'), error: at('error') }
}

/** Escapes control and text-direction characters, so that users' text cannot steer a terminal or forge a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

/** Like `printable`, but keeps the line breaks. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n')
}
