import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { NodeHost, NodePlan } from './host.ts'
import { type JavaOptions, type JavaProcess, runJava, spawnJava } from './java.ts'
import { toProperties } from './settings.ts'
import { runWhenOrphaned } from './watchdog.ts'

/** Runs a node from Apache's jars, with its data in a temporary directory. */
export async function createJvmHost(plan: NodePlan, options: JavaOptions): Promise<NodeHost> {
  const directory = await mkdtemp(join(tmpdir(), 'tidemark-kafka-'))
  // The pause lets the JVM's own watchdog stop it from writing first.
  const cancelCleanUp = runWhenOrphaned(['sh', '-c', 'sleep 1; rm -rf "$0"', directory])
  const file = join(directory, 'server.properties')
  await writeFile(file, toProperties({ 'log.dirs': join(directory, 'data'), ...plan.config }))
  const { version } = plan
  let java: JavaProcess | undefined
  let isRunning = false

  return {
    get pid() {
      return isRunning ? java?.pid : undefined
    },
    async launch() {
      if (!java && plan.formatArgs !== null)
        await runJava('kafka.tools.StorageTool', ['format', '-c', file, ...plan.formatArgs], { version })
      java = await spawnJava('kafka.Kafka', [file], { ...options, version, heapMb: options.heapMb ?? 512 })
      isRunning = true
      void java.exited.then(() => {
        isRunning = false
      })
    },
    isRunning: async () => isRunning,
    signal: async (signal) => java?.signal(signal),
    log: () => java?.stderr ?? '',
    async destroy() {
      await java?.stop('SIGKILL')
      await rm(directory, { recursive: true, force: true })
      cancelCleanUp()
    },
  }
}
