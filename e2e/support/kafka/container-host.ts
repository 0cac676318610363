import type { StartedTestContainer } from 'testcontainers'
import type { NodeHost, NodePlan } from './host.ts'
import { toProperties } from './settings.ts'

const FILE = '/tmp/server.properties'
const FORMAT_AND_START = `/opt/kafka/bin/kafka-storage.sh format --ignore-formatted -c ${FILE} "$@" &&
  exec /opt/kafka/bin/kafka-server-start.sh ${FILE}`

/**
 * Runs a node from Apache's image. It shares the host's network, so that it takes the same loopback listeners
 * as a JVM node. Testcontainers' reaper removes it if this process is killed.
 */
export async function createContainerHost(plan: NodePlan, options: { heapMb?: number }): Promise<NodeHost> {
  const { GenericContainer, Wait, getContainerRuntimeClient } = await import('testcontainers')
  const docker = (await getContainerRuntimeClient()).container
  let container: StartedTestContainer | undefined
  let log = ''

  const isRunning = async (): Promise<boolean> =>
    container !== undefined && (await docker.getById(container.getId()).inspect()).State.Running

  return {
    pid: undefined,
    async launch() {
      if (container) {
        await docker.getById(container.getId()).start()
        return
      }
      container = await new GenericContainer(`apache/kafka:${plan.version}`)
        .withNetworkMode('host')
        .withEnvironment({ KAFKA_HEAP_OPTS: `-Xmx${options.heapMb ?? 512}m` })
        .withCopyContentToContainer([
          { target: FILE, mode: 0o644, content: toProperties({ 'log.dirs': '/tmp/data', ...plan.config }) },
        ])
        .withEntrypoint(['sh', '-c', FORMAT_AND_START, 'kafka'])
        .withCommand(plan.formatArgs ?? [])
        .withLogConsumer((stream) => {
          stream.on('data', (chunk) => {
            log = (log + chunk).slice(-20_000)
          })
        })
        .withWaitStrategy(Wait.forLogMessage(/Formatting/))
        .withStartupTimeout(240_000)
        .start()
    },
    isRunning,
    async signal(signal) {
      if (container && (await isRunning())) await docker.getById(container.getId()).kill({ signal })
    },
    log: () => log,
    async destroy() {
      await container?.stop({ timeout: 0, remove: true })
      container = undefined
    },
  }
}
