// Changes and describes the settings of topics, groups, subscriptions to metrics, and brokers.
import { apis, type DescribeConfigsResponse } from '@tidemark/shared'
import { since, succeeded, type Theme, type World } from '../world.ts'

export const RESOURCE = { topic: 2, broker: 4, clientMetrics: 16, group: 32 } as const

type Entry = DescribeConfigsResponse['results'][number]['configs'][number]
interface Resource {
  resourceType: number
  resourceName: string
}

const WHOLE = [
  '-2',
  '-1',
  '0',
  '1',
  '2',
  '4',
  '9',
  '100',
  '1000',
  '20000',
  '50000',
  '1048576',
  '2147483647',
  ' 7 ',
  '+3',
  '007',
]
const WIDE = [...WHOLE, '2147483648', '9223372036854775806', '9223372036854775807']
const ODD = [
  '',
  ' ',
  'x',
  '1.0',
  '1e3',
  '0x10',
  '1,2',
  'null',
  '9223372036854775808',
  'TRUE',
  'NaN',
  '-0',
  '1L',
]
const WORDS: [RegExp, string[]][] = [
  [/compression\.type/, ['gzip', 'zstd', 'uncompressed', 'producer', 'none', 'GZIP']],
  [/timestamp\.type/, ['CreateTime', 'LogAppendTime', 'createtime']],
  [/cleanup\.policy/, ['compact', 'delete', 'delete, compact', 'compact,compact', 'compact,', 'Compact']],
  [/throttled\.replicas/, ['*', '0:1', '0:1, 1:2', '0:1,0:1', '0:', ':', '*,0:1', '0:1,,1:1']],
  [
    /offset\.reset/,
    [
      'earliest',
      'latest',
      'none',
      'EARLIEST',
      'by_duration',
      ...['PT1H', 'P1DT2.5S', '-PT1S', 'P', '1H'].map((each) => `by_duration:${each}`),
    ],
  ],
  [/isolation/, ['read_committed', 'read_uncommitted', 'READ_COMMITTED']],
  [/assignor\.name/, ['sticky', 'range']],
  [
    /^match$/,
    ['client_id=a.*', 'client_id=a,client_software_name=b', 'client_id', 'nothing=a', 'client_id=('],
  ],
  [/./, ['a', 'a,b', 'a, b', 'a,a', 'a,,b', '__a']],
]
/** By the protocol's number of a type. */
const BY_TYPE: Record<number, string[]> = {
  1: ['true', 'false', 'False', ' true', 'yes'],
  3: WHOLE,
  4: WHOLE,
  5: WIDE,
  6: ['0', '1', '0.25', '.5', '1e-4', '0.5d', '1.5', '-0.1', 'Infinity'],
}

/** A change to these would stop Kafka from serving the walk, or make it load a class or a file. */
const UNSAFE =
  /^(listeners|listener\.security\.protocol\.map|max\.connection.*|principal\.builder\.class|metric\.reporters|config\.providers|cordoned\.log\.dirs|ssl\..*|sasl\..*|log\.cleaner\.(dedupe|io)\.buffer.*)$/
/** These reach the internal topics or the threads that other walks rely on, so they are only validated. */
const ONLY_VALIDATED =
  /^(log\.(retention|roll|segment|index|cleanup|preallocate|message|flush)|message\.max|max\.decompressed|min\.insync|compression|producer\.id|log\.cleaner\.backoff)|thread|fetchers/

/** The settings that Kafka itself lists for each type of resource. */
const catalogue = new Map<number, Entry[]>()

export async function learnSettings(world: World, topic: string): Promise<void> {
  if (catalogue.size > 0) return
  const resources = Object.values(RESOURCE).map((resourceType) => ({
    resourceType,
    resourceName: resourceType === RESOURCE.broker ? '1' : topic,
    configurationKeys: null,
  }))
  const { results } = await world.pair.kafka
    .connection({ node: 1 })
    .request(apis.DescribeConfigs, { resources })
  for (const { resourceType, configs } of results)
    catalogue.set(
      resourceType,
      configs.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    )
}

function setting(world: World, entries: Entry[]): { name: string; value: string | null } {
  const { dice } = world
  const { name, configType, value } = dice.pick(entries)
  const usual = BY_TYPE[configType] ?? WORDS.find(([pattern]) => pattern.test(name))?.[1] ?? []
  const near = /^\d{1,9}$/.test(value ?? '')
    ? [1, 1.2, 2].map((factor) => `${Math.round(Number(value) * factor)}`)
    : usual
  return {
    name: dice.chance(0.03) ? dice.pick([`${name}s`, name.toUpperCase(), '']) : name,
    value: dice.chance(0.12) ? dice.pick([...ODD, null]) : dice.pick(dice.pick([usual, near])),
  }
}

export function topicSetting(world: World): { name: string; value: string | null } {
  return setting(world, catalogue.get(RESOURCE.topic) ?? [])
}

function describeAll(world: World, resources: Resource[], node = 1): Promise<unknown> {
  const body = {
    resources: resources.map((each) => ({ ...each, configurationKeys: null })),
    includeSynonyms: true,
  }
  return world.pair.read(apis.DescribeConfigs, body, { version: 4, node })
}

export function describeTopicConfigs(world: World): Promise<unknown> {
  return describeAll(
    world,
    world.topicNames.map((resourceName) => ({ resourceType: RESOURCE.topic, resourceName })),
  )
}

/** With `brokers`, the walk changes what all walks see, so it must have the cluster to itself. */
export async function configTheme(world: World, brokers: boolean): Promise<Theme> {
  const { pair, dice } = world
  const topics = world.topicNames.slice(0, 2)
  for (const name of topics) await world.createTopic(name, 1)
  await world.refreshTopics()
  const brokerSettings = (catalogue.get(RESOURCE.broker) ?? []).filter(({ name }) => !UNSAFE.test(name))
  const dynamic = brokerSettings.filter(({ readOnly }) => !readOnly)
  const named = [RESOURCE.group, RESOURCE.clientMetrics].flatMap((resourceType) =>
    world.groupIds.map((resourceName) => ({ resourceType, resourceName })),
  )
  const broker = (resourceName: string): Resource => ({ resourceType: RESOURCE.broker, resourceName })

  function resource(node: number, mayBeBroker: boolean): Resource {
    if (mayBeBroker && dice.chance(brokers ? 0.8 : 0.2))
      return broker(world.mostly(dice.pick(['', `${node}`]), '9', 'x', '-1'))
    const resourceType = world.mostly(
      dice.pick([RESOURCE.topic, RESOURCE.topic, RESOURCE.group, RESOURCE.group, RESOURCE.clientMetrics]),
      0,
      3,
    )
    const resourceName =
      resourceType === RESOURCE.topic
        ? world.mostly(dice.pick(topics), world.topicName())
        : world.mostly(dice.pick(world.groupIds), '')
    return { resourceType, resourceName }
  }

  function settingOf({ resourceType }: Resource): { name: string; value: string | null } {
    if (resourceType === RESOURCE.broker) return setting(world, world.mostly(dynamic, brokerSettings))
    return setting(world, catalogue.get(resourceType) ?? dynamic)
  }

  async function alter(): Promise<void> {
    const replaces = dice.chance(0.25)
    const route = replaces ? world.route(apis.AlterConfigs) : world.route(apis.IncrementalAlterConfigs)
    const drawn = world.some(() => resource(route.node, true))
    // Kafka never answers an AlterConfigs that names a resource twice.
    const key = ({ resourceType, resourceName }: Resource): string =>
      `${Math.max(0, Object.values<number>(RESOURCE).indexOf(resourceType) + 1)} ${resourceName}`
    const targets = replaces ? [...new Map(drawn.map((each) => [key(each), each])).values()] : drawn
    const resources = targets.map((target) => ({
      ...target,
      configs: world.some(() => ({
        ...settingOf(target),
        configOperation: dice.pick([0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3]),
      })),
    }))
    const ofBrokers = resources.filter(({ resourceType }) => resourceType === RESOURCE.broker)
    const risky = ofBrokers.some(
      ({ configs }) => !brokers || configs.some(({ name }) => ONLY_VALIDATED.test(name)),
    )
    const body = { resources, validateOnly: risky || dice.chance(0.2) }
    const answer = await (replaces
      ? pair.ask(apis.AlterConfigs, body, route)
      : pair.ask(apis.IncrementalAlterConfigs, body, route))
    if (succeeded(answer?.responses) && !body.validateOnly) await pair.settleMetadata()
  }

  /** Settings that topics inherit, with values that do no harm to Kafka's internal topics. */
  async function alterInherited(): Promise<void> {
    const node = dice.pick(world.nodes)
    const [name, value] = dice.pick([
      ['log.retention.ms', '86400000'],
      ['log.retention.ms', '-5'],
      ['log.roll.ms', '9223372036854775806'],
      ['log.flush.interval.ms', '600000'],
      ['message.max.bytes', '2000000'],
      ['log.cleanup.policy', 'compact, delete'],
      ['log.message.timestamp.before.max.ms', '86400000'],
      ['min.insync.replicas', '1'],
    ])
    const resources = [
      {
        ...broker(dice.pick(['', `${node}`])),
        configs: [{ name, value, configOperation: dice.pick([0, 0, 1]) }],
      },
    ]
    await pair.ask(apis.IncrementalAlterConfigs, { resources }, { version: 1, node })
    await pair.settleMetadata()
  }

  function describe(): Promise<unknown> {
    const route = world.route(apis.DescribeConfigs)
    const resources = world.some(() => {
      const target = resource(route.node, true)
      const keys = [0, 1, 2, 3].map(() => settingOf(target).name)
      const whole = dice.chance(
        target.resourceType === RESOURCE.broker && target.resourceName !== '' ? 0.05 : 0.4,
      )
      return { ...target, configurationKeys: whole ? dice.pick([null, []]) : keys }
    })
    const body = {
      resources,
      includeSynonyms: dice.chance(0.7),
      includeDocumentation: since(route.version, 3, dice.chance(0.05)),
    }
    return pair.read(apis.DescribeConfigs, body, route)
  }

  function list(): Promise<unknown> {
    const route = world.route(apis.ListConfigResources)
    const resourceTypes = since(
      route.version,
      1,
      world.some(() => world.mostly(dice.pick([2, 4, 8, 16, 32]), 0, 3)),
    )
    return pair.read(
      apis.ListConfigResources,
      { resourceTypes },
      {
        ...route,
        own: (answer) => ({
          ...answer,
          configResources: answer.configResources.filter(
            ({ resourceName }) => /^\d+$/.test(resourceName) || world.owns(resourceName),
          ),
        }),
      },
    )
  }

  return {
    steps: [
      alter,
      alter,
      alter,
      alter,
      describe,
      describe,
      describe,
      list,
      ...(brokers ? [alterInherited] : []),
    ],
    async audit(): Promise<void> {
      await describeTopicConfigs(world)
      await describeAll(world, named)
      for (const node of world.nodes) await describeAll(world, [broker(''), broker(`${node}`)], node)
    },
    async cleanUp(): Promise<void> {
      const reset = (node: number, resources: object[]): Promise<unknown> =>
        pair.kafka.connection({ node }).request(apis.AlterConfigs, { resources })
      await reset(1, named)
      if (!brokers) return
      for (const node of [...world.nodes, null]) {
        const target = broker(node === null ? '' : `${node}`)
        const kept = node === null ? [{ name: 'min.insync.replicas', value: '1' }] : []
        await reset(node ?? 1, [{ ...target, configs: kept }])
        await pair.settleMetadata()
      }
    },
  }
}
