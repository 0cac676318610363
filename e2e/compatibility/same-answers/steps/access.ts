// Keeps ACLs, quotas and SCRAM credentials. None of them applies to the walk's own requests.
import { apis } from '@tidemark/shared'
import { succeeded, type Theme, type World } from '../world.ts'

const ANY = 1
const QUOTAS = ['producer_byte_rate', 'consumer_byte_rate', 'request_percentage', 'controller_mutation_rate']

export function accessTheme(world: World): Theme {
  const { pair, dice, prefix } = world
  const users = ['ann', 'bob'].map((name) => `${prefix}-${name}`)
  const principals = users.map((user) => `User:${user}`)
  const everyAclOf = (principalFilter: string): object => ({
    resourceTypeFilter: ANY,
    resourceNameFilter: null,
    patternTypeFilter: ANY,
    principalFilter,
    hostFilter: null,
    operation: ANY,
    permissionType: ANY,
  })
  const resourceName = (): string =>
    dice.pick([`${prefix}-a`, `${prefix}-`, `${prefix}-ab`, '*', 'kafka-cluster'])

  async function createAcls(): Promise<void> {
    const creations = world.some(() => ({
      resourceType: world.mostly(dice.int(2, 5), 0, 1, 7),
      resourceName: world.mostly(resourceName(), ''),
      resourcePatternType: world.mostly(dice.int(3, 4), 0, 1, 2),
      principal: world.mostly(dice.pick(principals), `${prefix}-no-type`),
      host: dice.pick(['*', '10.0.0.1']),
      operation: world.mostly(dice.int(2, 5), 0, 1, 12),
      permissionType: world.mostly(dice.int(2, 3), 0, 1),
    }))
    if (succeeded((await pair.ask(apis.CreateAcls, { creations }, world.route(apis.CreateAcls)))?.results))
      await pair.settleMetadata()
  }

  const aclFilter = (): object => ({
    resourceTypeFilter: world.mostly(dice.pick([ANY, ANY, 2, 3, 4]), 0),
    resourceNameFilter: dice.pick([null, resourceName()]),
    patternTypeFilter: world.mostly(dice.pick([ANY, 2, 3, 4]), 0),
    principalFilter: dice.pick(principals),
    hostFilter: dice.pick([null, null, '*']),
    operation: world.mostly(dice.pick([ANY, ANY, 2, 3]), 0),
    permissionType: world.mostly(dice.pick([ANY, ANY, 2, 3]), 0),
  })

  async function deleteAcls(): Promise<void> {
    const answer = await pair.ask(
      apis.DeleteAcls,
      { filters: world.some(aclFilter) },
      world.route(apis.DeleteAcls),
    )
    if (answer?.filterResults.some(({ matchingAcls }) => matchingAcls.length > 0)) await pair.settleMetadata()
  }

  function entity(): readonly object[] {
    const user = { entityType: 'user', entityName: dice.pick(users) }
    const client = { entityType: 'client-id', entityName: dice.pick(users) }
    const right = dice.pick([[user], [client], [user, client], [user, { ...client, entityName: null }]])
    return world.mostly(
      right,
      [],
      [user, user],
      [{ ...user, entityType: 'team' }],
      [user, { entityType: 'ip', entityName: '10.0.0.1' }],
      [{ ...user, entityName: '' }],
    )
  }

  async function alterQuotas(): Promise<void> {
    const entries = world.some(() => ({
      entity: entity(),
      ops: world.some(() => ({
        key: world.mostly(dice.pick(QUOTAS), 'connection_creation_rate', 'speed'),
        value: world.mostly(dice.pick([1, 1024, 5e6]), 0, -1, 0.5, 1e19),
        remove: dice.chance(0.25),
      })),
    }))
    const body = { entries, validateOnly: dice.chance(0.2) }
    const answer = await pair.ask(apis.AlterClientQuotas, body, world.route(apis.AlterClientQuotas))
    if (succeeded(answer?.entries) && !body.validateOnly) await pair.settleMetadata()
  }

  function describeQuotas(components: object[], strict: boolean): Promise<unknown> {
    return pair.read(
      apis.DescribeClientQuotas,
      { components, strict },
      {
        ...world.route(apis.DescribeClientQuotas),
        own: (answer) => ({
          ...answer,
          entries: answer.entries?.filter(({ entity }) =>
            entity.some(({ entityName }) => world.owns(entityName)),
          ),
        }),
      },
    )
  }

  function component(): object {
    const matchType = world.mostly(dice.int(0, 2), 3)
    const match = (matchType === 0) === world.mostly(true, false) ? dice.pick(users) : null
    return { entityType: world.mostly(dice.pick(['user', 'client-id']), 'ip', 'team', ''), matchType, match }
  }

  async function alterCredentials(): Promise<void> {
    const credential = (): object => ({
      name: world.mostly(dice.pick(users), ''),
      mechanism: world.mostly(dice.int(1, 2), 0, 3),
    })
    const secret = { salt: Buffer.from('salt'), saltedPassword: Buffer.alloc(32, 7) }
    const body = {
      deletions: dice.chance(0.3) ? world.some(credential) : [],
      upsertions: dice.chance(0.8)
        ? world.some(() => ({
            ...credential(),
            ...secret,
            iterations: world.mostly(dice.pick([4096, 16_384]), 4095, 16_385),
          }))
        : [],
    }
    const answer = await pair.ask(
      apis.AlterUserScramCredentials,
      body,
      world.route(apis.AlterUserScramCredentials),
    )
    if (succeeded(answer?.results)) await pair.settleMetadata()
  }

  function describeCredentials(names: string[] | null): Promise<unknown> {
    return pair.read(
      apis.DescribeUserScramCredentials,
      { users: names?.map((name) => ({ name })) ?? null },
      {
        ...world.route(apis.DescribeUserScramCredentials),
        own: (answer) => ({
          ...answer,
          results: answer.results.filter(({ user }) => user === '' || world.owns(user)),
        }),
      },
    )
  }

  const describeAcls = (filter: object): Promise<unknown> =>
    pair.read(apis.DescribeAcls, { ...filter }, world.route(apis.DescribeAcls))
  const readers = [
    () => describeAcls(aclFilter()),
    () => describeQuotas(world.some(component), dice.chance(0.3)),
    () =>
      describeCredentials(
        world.mostly(
          world.some(() => world.mostly(dice.pick(users), '', `${prefix}-nobody`)),
          null,
        ),
      ),
  ]
  return {
    steps: [createAcls, createAcls, deleteAcls, alterQuotas, alterCredentials, ...readers, ...readers],
    async audit(): Promise<void> {
      for (const principal of principals) await describeAcls(everyAclOf(principal))
      await describeQuotas([], false)
      await describeCredentials(null)
    },
    async cleanUp(): Promise<void> {
      await pair.kafka
        .connection({ node: 1 })
        .request(apis.DeleteAcls, { filters: principals.map(everyAclOf) })
    },
  }
}
