// The environment of the apache/kafka image, as options of the mock.
import type { MockClusterOptions } from '@tidemark/mock-broker'
import { UsageError } from '../terminal/exit-status.ts'
import { refusalOf } from './broker-file.ts'
import { listenerOptions } from './broker-listeners.ts'
import { type Environment, ImageSettings } from './image-settings.ts'

/** Settings that may hold secrets. What the listeners do not read of them stays out of the cluster and its snapshots. */
const SECURITY = /^(listener\.name\.|sasl\.|ssl\.(?!principal\.mapping\.rules$))/

export interface BrokerEnvironment {
  options: MockClusterOptions
  /** Restates the mock's refusal of a setting with the variable that gave it, if one did. */
  locate(error: unknown): unknown
}

/** `anyHost` is where a listener without a host listens. */
export async function readBrokerEnvironment(
  env: Environment,
  anyHost: string | undefined,
  warn: (message: string) => void,
): Promise<BrokerEnvironment> {
  const { isBrokerSetting } = await import('@tidemark/mock-broker')
  const settings = new ImageSettings(env)
  checkStandsAlone(settings)
  const [[, main] = [], ...further] = await listenerOptions(settings, anyHost)
  const rest = settings.unread()
  const ignored = rest.filter((name) => SECURITY.test(name) || !isBrokerSetting(name))
  if (ignored.length > 0)
    warn(`the mock has no use for ${ignored.map((name) => settings.variableOf(name)).join(', ')}`)
  const config = Object.fromEntries(
    rest.filter((name) => !ignored.includes(name)).map((name) => [name, settings.get(name)]),
  )
  return {
    options: {
      ...main,
      listeners: Object.fromEntries(further),
      clusterId: env.CLUSTER_ID || undefined,
      config,
    },
    locate(error) {
      const { name, problem } = refusalOf(error)
      return Object.hasOwn(config, name) ? settings.error(name, problem) : error
    },
  }
}

/** Mocks do not join each other, so each container of a larger cluster would silently be a cluster of its own. */
function checkStandsAlone(settings: ImageSettings): void {
  const advice =
    'One mock is a whole cluster: keep one service, and give it --nodes if you need several brokers'
  const roles = settings.list('process.roles')
  if (roles.length > 0 && !roles.includes('broker'))
    throw new UsageError(`KAFKA_PROCESS_ROLES has no broker. ${advice}`)
  for (const name of ['controller.quorum.voters', 'controller.quorum.bootstrap.servers'])
    if (settings.list(name).length > 1)
      throw settings.error(name, `it names several nodes. ${advice}, and one voter`)
}
