import { completeAcl, KafkaError, stderrLogger, systemRuntime } from '@tidemark/shared'
import { Access } from './access/access.ts'
import { ClusterState, type TopicSpec } from './cluster/cluster-state.ts'
import { startLogUpkeep } from './cluster/log-upkeep.ts'
import {
  checkClusterOptions,
  listenersOf,
  type MockClusterOptions,
  racksOf,
  topicSpecOf,
  withSettings,
} from './cluster-options.ts'
import { startControlPort } from './control/control-server.ts'
import { GroupCoordinator } from './coordinator/group-coordinator.ts'
import { Faults } from './faults/faults.ts'
import { Journal } from './faults/journal.ts'
import { Followers } from './follow/followers.ts'
import { apiVersionsHandler } from './handlers/cluster/api-versions.ts'
import { coreHandlers } from './handlers/core-handlers.ts'
import { groupHandlers } from './handlers/group/index.ts'
import { guarded, operatorHandlers } from './handlers/operator-handlers.ts'
import type { MockCluster } from './mock-cluster.ts'
import { LogDirs } from './replicas/log-dirs.ts'
import { Reassignments } from './replicas/reassignments.ts'
import { type ClusterParts, RunningCluster } from './running-cluster.ts'
import type { BrokerServices } from './server/broker-services.ts'
import { ClusterListener } from './server/listener.ts'
import { NodeServer } from './server/node-server.ts'
import { SASL_APIS } from './server/sasl/authentication.ts'
import { restoreOperatorState } from './snapshot/operator-state.ts'
import { restoreCluster, restoredOptions } from './snapshot/restore-snapshot.ts'
import { openSnapshot } from './snapshot/snapshot-file.ts'
import { TransactionCoordinator } from './transaction/transaction-coordinator.ts'

/** Starts an in-memory Kafka cluster. It resolves once every node accepts connections. */
export async function startMockCluster(options: MockClusterOptions = {}): Promise<MockCluster> {
  checkClusterOptions(options)
  const { runtime = systemRuntime, logger = stderrLogger('tidemark mock'), topics = {} } = options
  const snapshot = options.restore === undefined ? undefined : await openSnapshot(options.restore)
  const given = { ...options, ...withSettings(options) }
  const restored = snapshot && restoredOptions(snapshot, given)
  const racks = racksOf(options, restored?.nodes ?? options.nodes ?? 1) ?? snapshot?.state.racks
  const cluster = new ClusterState({ ...given, ...restored, racks, runtime, logger })
  let servers: NodeServer[] = []
  try {
    const transactionData = snapshot && restoreCluster(cluster, snapshot)
    const access = new Access(cluster.config)
    const managed = {
      cluster,
      access,
      reassignments: new Reassignments(cluster),
      logDirs: new LogDirs(cluster),
    }
    if (snapshot) restoreOperatorState(managed, snapshot)
    for (const acl of options.acls ?? []) access.acls.add(completeAcl(acl))
    for (const [name, topic] of Object.entries(topics))
      if (!cluster.topics.has(name)) createTopic(cluster, topicSpecOf(name, topic))
    startLogUpkeep(cluster)
    const transactions = new TransactionCoordinator(cluster, transactionData)
    const groups = new GroupCoordinator(cluster)
    const operator = { ...managed, transactions }
    const handlers = guarded(operator, [
      ...operatorHandlers(operator),
      ...coreHandlers(cluster, transactions),
      ...groupHandlers({ cluster, groups, transactions }),
    ])
    handlers.push(apiVersionsHandler(cluster, [...handlers, ...SASL_APIS]))
    const services: BrokerServices = {
      cluster,
      access,
      handlers: new Map(handlers.map((handler) => [handler.api.key, handler])),
      faults: new Faults(cluster),
      journal: new Journal(cluster.config['tidemark.request.journal.size']),
    }
    const followers = new Followers(runtime, cluster.clock)
    servers = nodeServers(services, options, followers)
    await Promise.all(servers.map((server) => server.start()))
    const parts: ClusterParts = {
      ...services,
      ...operator,
      servers,
      groups,
      followers,
      realClock: runtime.clock,
    }
    const mock = new RunningCluster(parts)
    const { control = false } = options
    if (control) parts.control = await startControlPort(mock, parts, control === true ? {} : control)
    return mock
  } catch (error) {
    cluster.close()
    await Promise.all(servers.map((server) => server.stop()))
    throw error
  }
}

function nodeServers(
  services: BrokerServices,
  options: MockClusterOptions,
  { transport }: Followers,
): NodeServer[] {
  const { cluster } = services
  const listeners = listenersOf(options).map(([name, given]) => new ClusterListener(services, name, given))
  return cluster.nodes.map((node) => new NodeServer(services, node, listeners, transport))
}

/** The options may list many topics, so a refusal says which one it is about. */
function createTopic(cluster: ClusterState, spec: TopicSpec): void {
  try {
    cluster.createTopic(spec)
  } catch (cause) {
    if (!(cause instanceof KafkaError)) throw cause
    throw new KafkaError(cause.code, `${cause.message} (in topic "${spec.name}")`, {
      cause,
      topic: spec.name,
    })
  }
}
