// These load from the client package, which is the only place where its dependencies and peers resolve.
import { createRequire } from 'node:module'
import { KafkaError } from '@tidemark/shared'

/** Loads a dependency on first use, synchronously, so that code which needs no promise makes none. */
export function loadLibrary<T>(specifier: string): T {
  return createRequire(import.meta.url)(specifier) as T
}

/** Loads an optional peer dependency, or says which package `feature` needs. */
export function loadPeer<T>(specifier: string, feature: string): T {
  try {
    return loadLibrary<T>(specifier)
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw cause
    const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')
    throw new KafkaError(
      'MISSING_DEPENDENCY',
      `${feature} needs the package ${name}. Install it with: npm install ${name}`,
      { cause },
    )
  }
}
