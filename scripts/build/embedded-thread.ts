// Puts the heartbeat thread's code into the build in place of stand-in/thread-code.ts. The thread is started from that
// text, so a program's bundler needs to know nothing of it.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build, type InputOptions, type Plugin } from 'rolldown'
import { DIST, ROOT } from './layout.ts'

const FOLDER = join(ROOT, 'packages/client/src/consumer/group/heartbeat/stand-in')

export async function embeddedThread(options: InputOptions): Promise<Plugin> {
  const { output } = await build({
    ...options,
    input: join(FOLDER, 'thread-main.ts'),
    treeshake: { moduleSideEffects: (file) => file.endsWith('thread-main.ts') },
    write: false,
    output: { format: 'cjs', minify: true, comments: false, dynamicImportInCjs: false },
  })
  const { code } = output[0]
  mkdirSync(DIST, { recursive: true })
  writeFileSync(join(DIST, 'heartbeat-thread.cjs'), code)
  return {
    name: 'embedded-thread',
    load: {
      filter: { id: /stand-in.thread-code\.ts$/ },
      handler: () => `export function threadCode() { return ${JSON.stringify(code)} }`,
    },
  }
}
