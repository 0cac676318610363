// What operators have changed in a cluster: ACLs, quotas, SCRAM credentials, run-time settings and moves of replicas.
import { completeAcl } from '@tidemark/shared'
import type { OperatorServices } from '../handlers/operator-handlers.ts'
import { restoreError, type Snapshot } from './snapshot-format.ts'
import type { SavedOperatorState } from './snapshot-state.ts'

export function saveOperatorState({
  cluster,
  access,
  reassignments,
  logDirs,
}: OperatorServices): SavedOperatorState {
  return {
    acls: access.acls.select(),
    quotas: access.quotas.all().map(({ entity, values }) => ({ entity, values: [...values] })),
    scram: access.scram.changes(),
    settings: cluster.settings.dynamicToData(),
    reassignments: [...reassignments.ongoing].map(([{ topic, partition }, { adding, removing }]) => ({
      topic,
      partition,
      adding: [...adding],
      removing: [...removing],
    })),
    logDirs: [...cluster.partitions()].flatMap((each) =>
      logDirs
        .choicesFor(each)
        .map(([nodeId, path]) => ({ topic: each.topic, partition: each.partition, nodeId, path })),
    ),
  }
}

/** The topics are restored already. Every node runs after a restore, so a move that waited for one completes. */
export function restoreOperatorState(
  services: Omit<OperatorServices, 'transactions'>,
  { name, state }: Snapshot,
): void {
  const { cluster, access, reassignments, logDirs } = services
  const saved = state.operator
  try {
    for (const acl of saved.acls) access.acls.add(completeAcl(acl))
    for (const { entity, values } of saved.quotas) access.quotas.alter(entity, new Map(values))
    for (const change of saved.scram) access.scram.apply(change)
    for (const [owner, resource, texts] of saved.settings)
      cluster.settings.store(owner, resource, new Map(texts))
    for (const { topic, partition, ...move } of saved.reassignments)
      reassignments.resume(cluster.requirePartition(topic, partition), move)
    for (const { topic, partition, nodeId, path } of saved.logDirs)
      logDirs.choose(cluster.requirePartition(topic, partition), nodeId, path)
  } catch (cause) {
    throw restoreError(name, cause, cause)
  }
}
