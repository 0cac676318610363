import { apis, ErrorCode, KafkaError, type UpdateFeaturesRequestFeatureUpdateKey } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { FEATURES } from '../cluster/api-versions.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { outcomeOf } from '../outcome.ts'

const TYPE = { upgrade: 1, safeDowngrade: 2, unsafeDowngrade: 3 } as const

type Feature = (typeof FEATURES)[number]

export function updateFeaturesHandler(cluster: ClusterState): Handler {
  function check(update: UpdateFeaturesRequestFeatureUpdateKey, version: number): Feature {
    const { feature: name, maxVersionLevel: level, allowDowngrade } = update
    const type = version === 0 && allowDowngrade ? TYPE.safeDowngrade : update.upgradeType
    const refusal = (problem: string): KafkaError =>
      new KafkaError('INVALID_UPDATE_VERSION', `Feature ${name} cannot have level ${level}: ${problem}`)
    const feature = FEATURES.find((known) => known.name === name)
    if (type < TYPE.upgrade || type > TYPE.unsafeDowngrade) throw refusal('the type of the update is unknown')
    if (feature === undefined)
      throw refusal(`the mock has only ${FEATURES.map((known) => known.name).join(', ')}`)
    if (level < 0 || level > feature.maxVersion) throw refusal(`its levels are 0 to ${feature.maxVersion}`)
    const present = cluster.config[feature.name]
    if (level < present && type === TYPE.upgrade) throw refusal('that is a downgrade')
    if (level > present && type !== TYPE.upgrade) throw refusal('that is an upgrade')
    return feature
  }

  return defineHandler({
    api: apis.UpdateFeatures,
    versions: [0, 2],
    handle: ({ featureUpdates, validateOnly }, { version }) =>
      outcomeOf(() => {
        const checked = [...new Map(featureUpdates.map((update) => [update.feature, update])).values()].map(
          (update) => [check(update, version).name, update.maxVersionLevel] as const,
        )
        for (const [name, level] of validateOnly ? [] : checked) cluster.settings.setFeature(name, level)
        return { results: featureUpdates.map(({ feature }) => ({ feature, errorCode: ErrorCode.NONE })) }
      }),
    errorResponse: (_request, errorCode) => ({ errorCode }),
  })
}
