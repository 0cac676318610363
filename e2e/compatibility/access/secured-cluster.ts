// Real Kafka and the mock with the same security: anonymous clients are super users, and others log in with SCRAM.
import { pbkdf2Sync } from 'node:crypto'
import { startMockCluster } from '@tidemark/mock-broker'
import {
  type ApiName,
  aclToWire,
  apis,
  Connection,
  completeAcl,
  type NewAcl,
  parseBrokers,
  scramMechanism,
  silentLogger,
} from '@tidemark/shared'
import { expect, vi } from 'vitest'
import { SHORT_TIMERS, startKafka } from '../../support/kafka/index.ts'
import { hasCoordinators, waitUntil } from '../../support/kafka/readiness.ts'

export const PASSWORD = 'open-sesame'

const CONFIG = {
  ...SHORT_TIMERS,
  'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
  'super.users': 'User:ANONYMOUS',
  'group.share.min.heartbeat.interval.ms': 100,
  'group.share.heartbeat.interval.ms': 100,
  'group.share.assignment.interval.ms': 0,
  'share.coordinator.state.topic.num.partitions': 1,
}

export class SecuredCluster {
  readonly open: string[]
  readonly secure: string[]
  readonly #connections = new Map<string | null, Connection>()
  readonly #stop: () => Promise<void>
  #barriers = 0

  constructor(open: string[], secure: string[], stop: () => Promise<void>) {
    this.open = open
    this.secure = secure
    this.#stop = stop
  }

  /** As a user, or with null as the super user. */
  // biome-ignore lint/suspicious/noExplicitAny: the tests read any response
  send(user: string | null, name: ApiName, request: object, version?: number): Promise<any> {
    if (this.#connections.get(user)?.isClosed !== false) {
      const [address] = parseBrokers(user === null ? this.open : this.secure)
      const sasl = user === null ? undefined : scramMechanism('SCRAM-SHA-256', user, PASSWORD)
      this.#connections.set(user, new Connection(address as never, { sasl, clientId: 'access' }))
    }
    return (this.#connections.get(user) as Connection).request(apis[name] as never, request as never, {
      version,
    })
  }

  /** Creates users with these rights. */
  async addUsers(users: Record<string, Omit<NewAcl, 'principal'>[]>): Promise<void> {
    const salt = Buffer.from('salt')
    const saltedPassword = pbkdf2Sync(PASSWORD, salt, 4096, 32, 'sha256')
    const upsertions = Object.keys(users).map((name) => ({
      name,
      mechanism: 1,
      iterations: 4096,
      salt,
      saltedPassword,
    }))
    await this.send(null, 'AlterUserScramCredentials', { upsertions })
    await this.#create(
      Object.entries(users).flatMap(([name, acls]) =>
        acls.map((acl) => ({ ...acl, principal: `User:${name}` })),
      ),
    )
    await this.settle()
  }

  /** Resolves once the broker has applied every change so far. It applies them in order, ACLs last. */
  async settle(): Promise<void> {
    const resourceName = `barrier-${this.#barriers++}`
    await this.#create([
      { principal: 'User:nobody', operation: 'read', resourceType: 'delegation-token', resourceName },
    ])
    const filter = {
      resourceTypeFilter: 1,
      resourceNameFilter: resourceName,
      patternTypeFilter: 1,
      principalFilter: null,
      hostFilter: null,
      operation: 1,
      permissionType: 1,
    }
    const shows = async (): Promise<boolean> =>
      (await this.send(null, 'DescribeAcls', filter)).resources.length > 0
    await vi.waitUntil(shows, { interval: 5, timeout: 30_000 })
  }

  async close(): Promise<void> {
    for (const connection of this.#connections.values()) connection.close()
    await this.#stop()
  }

  async #create(acls: NewAcl[]): Promise<void> {
    const creations = acls
      .map((acl) => aclToWire(completeAcl(acl)))
      .map((wire) => ({ ...wire, resourcePatternType: wire.patternType }))
    const { results } = await this.send(null, 'CreateAcls', { creations })
    expect(results).toMatchObject(acls.map(() => ({ errorCode: 0 })))
  }
}

export async function startSecuredKafka(): Promise<SecuredCluster> {
  const login = 'org.apache.kafka.common.security.scram.ScramLoginModule required;'
  const kafka = await startKafka({
    listeners: { SECURE: 'SASL_PLAINTEXT' },
    config: {
      ...CONFIG,
      'log.cleaner.backoff.ms': 15_000,
      'listener.name.secure.sasl.enabled.mechanisms': 'SCRAM-SHA-256',
      'listener.name.secure.scram-sha-256.sasl.jaas.config': login,
    },
  })
  await waitUntil('the coordinators', () => hasCoordinators(kafka.node(1).address))
  return new SecuredCluster(kafka.brokers, kafka.listener('SECURE'), kafka.close)
}

export async function startSecuredMock(): Promise<SecuredCluster> {
  const mock = await startMockCluster({
    config: CONFIG,
    listeners: { SECURE: { sasl: { users: {}, mechanisms: ['SCRAM-SHA-256'] } } },
    logger: silentLogger,
  })
  await waitUntil('the coordinators', () => hasCoordinators(mock.node(1).address))
  return new SecuredCluster(mock.brokers, mock.listeners.SECURE as string[], () => mock.close())
}
