// Puts the code of the client's threads into the build, each in place of its thread-code.ts. A thread is started from
// that text, so a program's bundler needs to know nothing of it.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { build, type InputOptions, type Plugin } from 'rolldown'
import { DIST, ROOT } from './layout.ts'

const THREADS = [
  { folder: 'group/heartbeat/stand-in', format: 'cjs', file: 'heartbeat-thread.cjs' },
  { folder: 'push/workers', format: 'esm', file: 'handler-thread.mjs' },
] as const

export async function embeddedThreads(options: InputOptions): Promise<Plugin> {
  const codes = new Map<string, string>()
  mkdirSync(DIST, { recursive: true })
  for (const { folder, format, file } of THREADS) {
    const input = join(ROOT, 'packages/client/src/consumer', folder, 'thread-main.ts')
    const { output } = await build({
      ...options,
      input,
      treeshake: { moduleSideEffects: (path) => path === input },
      write: false,
      output: { format, minify: true, comments: false, dynamicImportInCjs: false },
    })
    codes.set(dirname(input), output[0].code)
    writeFileSync(join(DIST, file), output[0].code)
  }
  return {
    name: 'embedded-threads',
    load: {
      filter: { id: /thread-code\.ts$/ },
      handler: (path) =>
        `export function threadCode() { return ${JSON.stringify(codes.get(dirname(path)))} }`,
    },
  }
}
