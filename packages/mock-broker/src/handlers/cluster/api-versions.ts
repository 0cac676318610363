import { type ApiVersionsRequest, apis, ErrorCode } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { defineHandler, type Handler, type RequestContext } from '../handler.ts'

const SOFTWARE_LABEL = /^[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?$/
export const FEATURES = [
  { name: 'group.version', maxVersion: 1 },
  { name: 'share.version', maxVersion: 2 },
  { name: 'transaction.version', maxVersion: 2 },
] as const

/** Advertises `others` and itself. */
export function apiVersionsHandler(
  cluster: ClusterState,
  others: readonly Pick<Handler, 'api' | 'versions'>[],
): Handler {
  const versions = [0, 5] as const
  const apiKeys = [...others, { api: apis.ApiVersions, versions }]
    .map(({ api, versions: [min, maxVersion] }) => ({
      apiKey: api.key,
      // Like Kafka, claim Produce from v0: older librdkafka turns compression off otherwise.
      minVersion: api.key === apis.Produce.key ? 0 : min,
      maxVersion,
    }))
    .sort((a, b) => a.apiKey - b.apiKey)
  const levels = (): { name: string; minVersionLevel: number; maxVersionLevel: number }[] =>
    FEATURES.filter(({ name }) => cluster.config[name] > 0).map(({ name }) => ({
      name,
      minVersionLevel: cluster.config[name],
      maxVersionLevel: cluster.config[name],
    }))
  // Clients take up new levels only with a higher epoch.
  let finalizedFeaturesEpoch = 0n
  cluster.settings.brokersChanged.on(() => finalizedFeaturesEpoch++)

  return defineHandler({
    api: apis.ApiVersions,
    versions,
    handle(request, context) {
      const errorCode = refusal(cluster, request, context)
      if (errorCode !== ErrorCode.NONE) return { errorCode }
      // Before v4 a client cannot read a feature whose lowest version is 0.
      const supportedFeatures = context.version >= 4 ? FEATURES : []
      return { apiKeys, supportedFeatures, finalizedFeatures: levels(), finalizedFeaturesEpoch }
    },
    errorResponse: (_request, errorCode) => ({
      errorCode,
      apiKeys: apiKeys.filter(
        ({ apiKey }) => errorCode === ErrorCode.UNSUPPORTED_VERSION && apiKey === apis.ApiVersions.key,
      ),
    }),
  })
}

function refusal(cluster: ClusterState, request: ApiVersionsRequest, context: RequestContext): number {
  const { clientSoftwareName, clientSoftwareVersion, clusterId, nodeId } = request
  if (context.version < 3) return ErrorCode.NONE
  if (!SOFTWARE_LABEL.test(clientSoftwareName) || !SOFTWARE_LABEL.test(clientSoftwareVersion)) {
    return ErrorCode.INVALID_REQUEST
  }
  // From v5 a client may say which node of which cluster it means to reach.
  if (context.version < 5 || (clusterId === null && nodeId === -1)) return ErrorCode.NONE
  if (clusterId === null || nodeId === -1) return ErrorCode.INVALID_REQUEST
  return clusterId === cluster.clusterId && nodeId === context.nodeId
    ? ErrorCode.NONE
    : ErrorCode.REBOOTSTRAP_REQUIRED
}
