import { KafkaError, messageOf } from '../errors/kafka-error.ts'
import requiresBuiltins from './requires-builtins.cjs'

/**
 * A package that loads on first use, and synchronously, so that code which needs no promise makes none. Each is a
 * `.cjs` file of its own with a literal `require`. A bundler can follow that, and can drop it along with the feature.
 * Where the package is optional, the `require` stands in a `try`, which tells a bundler that it may be absent.
 */
export interface Library<T> {
  /** As `npm install` takes it. */
  name: string
  load(fail: (cause: unknown) => never): T
}

/** Loads a library, or fails with `MISSING_DEPENDENCY` and says which package `feature` needs. */
export function loadLibrary<T>(library: Library<T>, feature: string): T {
  // In an ES-module bundle from esbuild, a CommonJS library reaches Node's own modules through this global alone.
  if (!requiresBuiltins()) globalThis.require = requireAtRunTime()
  try {
    return library.load((cause) => {
      throw cause
    })
  } catch (cause) {
    const { name } = library
    const problem = /cannot find (module|package)/i.test(messageOf(cause))
      ? `. Install it with: npm install ${name}`
      : `, which failed to load: ${messageOf(cause)}`
    throw new KafkaError('MISSING_DEPENDENCY', `${feature} needs the package ${name}${problem}`, { cause })
  }
}

/** Loads a native library, or returns `null` where it has no binary, add-ons are disabled or a bundle left it behind. */
export function nativeLibrary<T>(name: string): T | null {
  try {
    return requireAtRunTime()(name) as T
  } catch {
    return null
  }
}

/**
 * A `require` that bundlers do not follow. In a CommonJS bundle, esbuild leaves `import.meta` empty, and webpack fills it
 * with a path on the machine that made the build.
 */
function requireAtRunTime(): NodeJS.Require {
  const here = typeof __filename === 'string' ? __filename : import.meta.url
  return process.getBuiltinModule('node:module').createRequire(here)
}
