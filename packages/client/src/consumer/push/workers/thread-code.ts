// The build replaces this file with one that holds the workers' code, so that a bundle needs no file beside it.
import { readFileSync } from 'node:fs'

/** Run from its source, the client takes the code of the last build. */
export function threadCode(): string {
  return readFileSync(new URL('../../../../dist/handler-thread.mjs', import.meta.url), 'utf8')
}
