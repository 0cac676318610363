// Builds the shipped adapters for other languages. Each step is quick once it has been done.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { CommandAdapter } from '@tidemark/conformance'
import { CACHE, run } from '../../support/toolchains.ts'
import { javaCommand } from '../interop/java-command.ts'
import { installPython } from '../interop/toolchains.ts'

const FOLDER = new URL('../../../examples/conformance-adapters/', import.meta.url)

export const COMMAND_ADAPTERS: Record<string, () => Promise<CommandAdapter>> = {
  java: async () => ({ command: await javaCommand('JavaAdapter', FOLDER) }),
  python: async () => ({
    command: [await installPython(), '-B', join(fileURLToPath(FOLDER), 'confluent_adapter.py')],
  }),
  async 'franz-go'() {
    const binary = join(CACHE, 'franz-go-adapter')
    await run(['go', 'build', '-buildvcs=false', '-o', binary, '.'], join(fileURLToPath(FOLDER), 'franz-go'))
    return { command: [binary] }
  },
}
