import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { checkOptions, KafkaError, nonEmptyText, optionalInteger } from '@tidemark/shared'
import * as v from 'valibot'
import { BUILT_IN_ADAPTERS } from './adapters/built-in.ts'
import type { ClientAdapter } from './adapters/client-adapter.ts'
import { CLUSTER_OPTIONS, type ConformanceOptions } from './broker-options.ts'
import type { Launch } from './harness/launch.ts'

/** A program, in any language, that speaks the adapter protocol on its standard streams. */
export interface CommandAdapter {
  /** A line for the shell, or the program and its arguments. It runs in `directory`. */
  command: string | readonly string[]
}

/** A shipped adapter's name, the path or URL of an adapter module, an adapter that names its `module`, or a command. */
export type AdapterSource = string | URL | ClientAdapter | CommandAdapter

/** The options of `runClientConformance`. `tls` and `sasl` are the suite's: the client meets a plain loopback proxy. */
export interface ClientConformanceOptions extends Omit<ConformanceOptions, 'controls'> {
  /** The project in which the client is installed, and from which a relative path starts. The working directory by default. */
  directory?: string
  /** The Node that runs the client. This one by default. */
  execPath?: string
  /** Its flags, such as `['--import', 'tsx']`. None by default. */
  execArgv?: readonly string[]
  /** How long a case waits for the client to do something; 45000 by default. */
  waitTimeoutMs?: number
}

const SCHEMA = v.strictObject({
  ...CLUSTER_OPTIONS,
  directory: v.optional(v.string()),
  execPath: v.optional(v.string()),
  execArgv: v.optional(v.array(v.string())),
  waitTimeoutMs: optionalInteger(1),
})

const COMMAND_SCHEMA = v.strictObject({
  command: v.union(
    [nonEmptyText, v.tupleWithRest([nonEmptyText], v.string())],
    'must be a command, as text or as a list of words',
  ),
})

export function checkClientOptions(options: ClientConformanceOptions): void {
  checkOptions('runClientConformance', SCHEMA, options)
}

function sourceOf(adapter: Exclude<AdapterSource, CommandAdapter>, directory: string): string {
  const named = typeof adapter === 'string' || adapter instanceof URL ? String(adapter) : adapter?.module
  if (typeof named !== 'string') {
    throw new KafkaError(
      'INVALID_OPTION',
      'runClientConformance: the adapter runs in a child process, so give its name, the path of its module, or an object with "module: import.meta.url"',
    )
  }
  if (BUILT_IN_ADAPTERS.has(named)) return named
  const path = named.startsWith('file:') ? fileURLToPath(named) : resolve(directory, named)
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return pathToFileURL(path).href
  throw new KafkaError(
    'INVALID_OPTION',
    `No adapter is named "${named}", and there is no file ${path}. The names are ${[...BUILT_IN_ADAPTERS.keys()].join(', ')}`,
  )
}

export function launchFor(adapter: AdapterSource, options: ClientConformanceOptions): Launch {
  const { execPath = process.execPath, execArgv = [] } = options
  const directory = resolve(options.directory ?? '.')
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new KafkaError(
      'INVALID_OPTION',
      `runClientConformance: option "directory" names no folder: ${directory}`,
    )
  if (typeof adapter === 'object' && adapter !== null && 'command' in adapter) {
    checkOptions('runClientConformance', COMMAND_SCHEMA, adapter)
    return { directory, command: adapter.command }
  }
  // The host is always the built one, so that a client's process needs no TypeScript loader.
  const host = import.meta.url.endsWith('.ts') ? '../dist/client-host.cjs' : './client-host.cjs'
  const hostPath = fileURLToPath(new URL(host, import.meta.url))
  if (!statSync(hostPath, { throwIfNoEntry: false }))
    throw new Error(`${hostPath} is missing. Build the package first`)
  return { hostPath, source: sourceOf(adapter, directory), directory, execPath, execArgv }
}
