import type { ConfigEntry, ConfigResource as EngineResource } from '@tidemark/client'
import type { Link } from '../connection/link.ts'
import { checkList, checkName, demand } from '../errors/arguments.ts'
import { unsupported } from '../errors/translate.ts'
import { ConfigResourceTypes, ConfigSource } from './constants.ts'
import type { ConfigAdmin, ConfigEntries, ConfigResource, ResourceOutcome } from './shapes.ts'

const SOURCES: Record<ConfigEntry['source'], ConfigSource> = {
  unknown: ConfigSource.UNKNOWN,
  topic: ConfigSource.TOPIC_CONFIG,
  group: ConfigSource.UNKNOWN,
  broker: ConfigSource.DYNAMIC_BROKER_CONFIG,
  cluster: ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG,
  static: ConfigSource.STATIC_BROKER_CONFIG,
  default: ConfigSource.DEFAULT_CONFIG,
}

function toResource({ type, name }: ConfigResource): EngineResource {
  checkName('resource name', name)
  if (type === ConfigResourceTypes.TOPIC) return { topic: name }
  if (type === ConfigResourceTypes.BROKER_LOGGER) throw unsupported('ConfigResourceTypes.BROKER_LOGGER')
  demand(type === ConfigResourceTypes.BROKER, `Invalid resource type ${type}`)
  demand(/^\d+$/.test(name), `Invalid resource name "${name}": a broker is named by its node id`)
  return { broker: Number(name) }
}

function toEntry({ name, value, source, readOnly, sensitive }: ConfigEntry): ConfigEntries {
  return {
    configName: name,
    // Declared a string, as in kafkajs, though an unset or sensitive value is null in both.
    configValue: value as string,
    configSource: SOURCES[source],
    isDefault: source === 'default',
    isSensitive: sensitive,
    readOnly,
    configSynonyms: [],
  }
}

function outcomeOf({ type, name }: ConfigResource): ResourceOutcome {
  return { errorCode: 0, errorMessage: null, resourceType: type, resourceName: name }
}

function checkResources<T extends ConfigResource>(resources: T[]): [T, EngineResource][] {
  demand(checkList('resources', resources).length > 0, 'Resources array cannot be empty')
  return resources.map((resource) => [resource, toResource(resource)])
}

export function configAdmin(link: Link): ConfigAdmin {
  return {
    describeConfigs: ({ resources, includeSynonyms }) =>
      link.use(async ({ admin }) => {
        if (includeSynonyms) throw unsupported('includeSynonyms in admin.describeConfigs')
        const described = checkResources(resources).map(async ([query, resource]) => {
          const names = query.configNames?.length ? query.configNames : undefined
          return {
            ...outcomeOf(query),
            configEntries: (await admin.describeConfigs(resource, { names })).map(toEntry),
          }
        })
        return { resources: await Promise.all(described) }
      }),

    alterConfigs: ({ resources, validateOnly }) =>
      link.use(async ({ admin }) => {
        const altered = checkResources(resources).map(async ([wanted, resource]) => {
          // kafkajs replaces all of a resource's own settings, where the engine changes those named.
          const own = 'topic' in resource ? 'topic' : 'broker'
          const cleared = (await admin.describeConfigs(resource)).filter(({ source }) => source === own)
          const changes = Object.fromEntries([
            ...cleared.map(({ name }) => [name, null]),
            ...checkList('configEntries', wanted.configEntries).map(({ name, value }) => [name, value]),
          ])
          await admin.alterConfigs(resource, changes, { validateOnly })
          return outcomeOf(wanted)
        })
        return { resources: await Promise.all(altered) }
      }),
  }
}
