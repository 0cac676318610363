import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type MockCluster, startMockCluster } from '@tidemark/mock-broker'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { temporaryFolder } from '../../../packages/shared/src/testing/temporary-folder.ts'
import { clientFor } from '../../support/clients.ts'
import { describeJava, type JavaProcess, spawnJava } from '../../support/kafka/index.ts'

describeJava("Kafka's tools for operators, on the mock", () => {
  let mock: MockCluster
  let java: JavaProcess
  beforeAll(async () => {
    mock = await startMockCluster({
      nodes: 3,
      firstNodeId: 0,
      racks: ['a', 'b', 'c'],
      topics: Object.fromEntries(
        ['orders', 'moved', 'elected', 'ledger'].map((name) => [name, { replicationFactor: 2 }]),
      ),
      acls: [],
      config: { 'super.users': 'User:ANONYMOUS', 'log.dirs': '/one,/two' },
      listeners: { SECURE: { sasl: { users: {} } } },
    })
    java = await spawnJava(fileURLToPath(new URL('./Tools.java', import.meta.url)), [])
  })
  afterAll(() => Promise.all([java?.stop(), mock?.close()]))

  /** Gives the tool's output with single spaces, and requires that it succeeded. */
  async function run(tool: string, words: string) {
    java.lines.length = 0
    java.stdin.write(
      `${[`org.apache.kafka.tools.${tool}`, '--bootstrap-server', mock.brokers[0], ...words.split(' ')].join('\t')}\n`,
    )
    await java.waitForLine(/^status \d+$/)
    const output = java.lines.join(' ').replace(/\s+/g, ' ')
    expect(output).toMatch(/status 0$/)
    return output
  }

  const asAnn = () =>
    clientFor(mock.listeners.SECURE, {
      sasl: { mechanism: 'SCRAM-SHA-512', username: 'ann', password: 'secret' },
    })
  const placeOf = (topic: string) => mock.topic(topic).partitions[0]

  test('ConfigCommand makes a user, and AclCommand gives and takes its rights', async () => {
    await run('ConfigCommand', '--alter --user ann --add-config SCRAM-SHA-512=[password=secret]')
    const acl = '--allow-principal User:ann --producer --topic orders'
    await run('AclCommand', `--add ${acl}`)
    expect(await run('AclCommand', '--list --topic orders')).toContain(
      '(principal=User:ann, host=*, operation=WRITE, permissionType=ALLOW)',
    )
    await asAnn().producer().send({ topic: 'orders', value: 'a' })
    await run('AclCommand', `--remove --force ${acl}`)
    await expect(asAnn().producer().send({ topic: 'orders', value: 'b' })).rejects.toThrow(
      /AUTHORIZATION_FAILED/,
    )
  })

  test('ConfigCommand sets and shows quotas, and the settings of topics, brokers and groups', async () => {
    for (const [entity, setting] of [
      ['--user bob --client app', 'producer_byte_rate=1024'],
      ['--topic orders', 'retention.ms=1000000'],
      ['--broker 0', 'message.max.bytes=2000000'],
      ['--group billing', 'consumer.session.timeout.ms=50000'],
    ]) {
      await run('ConfigCommand', `--alter ${entity} --add-config ${setting}`)
      expect(await run('ConfigCommand', `--describe ${entity}`)).toContain(setting)
    }
  })

  test('TransactionsCommand shows an open transaction, and aborts it', async () => {
    const transaction = await clientFor(mock.brokers)
      .transactionalProducer({ transactionalId: 'books' })
      .begin()
    await transaction.send({ topic: 'ledger', value: 'open' })
    await mock.append('ledger', [{ value: 'behind it' }])
    const partition = '--topic ledger --partition 0'
    expect(await run('TransactionsCommand', 'list')).toMatch(/books \d \d+ Ongoing/)
    expect(await run('TransactionsCommand', 'describe --transactional-id books')).toMatch(
      /Ongoing .* ledger-0/,
    )
    expect(await run('TransactionsCommand', `describe-producers ${partition}`)).toMatch(
      / -1 0 \d{13} 0 status/,
    )
    expect(await run('TransactionsCommand', 'find-hanging --topic ledger')).toMatch(/Duration\(min\) status/)
    expect(mock.records('ledger')).toEqual([])
    await run('TransactionsCommand', `abort ${partition} --start-offset 0`)
    expect(mock.records('ledger').map(({ value }) => String(value))).toEqual(['behind it'])
  })

  test('ReassignPartitionsCommand moves replicas with a throttle, and LogDirsCommand shows them', async () => {
    await mock.append('moved', [{ value: 'a' }])
    const [leaving, staying] = placeOf('moved').replicas
    const replicas = [3 - leaving - staying, staying]
    const folder = temporaryFolder()
    const [topics, plan] = [join(folder, 'topics.json'), join(folder, 'plan.json')]
    writeFileSync(topics, JSON.stringify({ version: 1, topics: [{ topic: 'moved' }] }))
    writeFileSync(
      plan,
      JSON.stringify({
        version: 1,
        partitions: [{ topic: 'moved', partition: 0, replicas, log_dirs: ['/two', 'any'] }],
      }),
    )
    const reassign = (words: string) => run('reassign.ReassignPartitionsCommand', words)
    expect(await reassign(`--generate --topics-to-move-json-file ${topics} --broker-list 0,1,2`)).toContain(
      'Proposed',
    )
    await reassign(`--execute --reassignment-json-file ${plan} --throttle 1000000`)
    expect(await reassign(`--verify --reassignment-json-file ${plan}`)).toMatch(
      /moved-0 is completed.*Clearing broker-level throttles/,
    )
    expect(await reassign('--list')).toContain('No partition reassignments found')
    expect(placeOf('moved').replicas).toEqual(replicas)
    const shown = await run('LogDirsCommand', `--describe --topic-list moved --broker-list ${replicas[0]}`)
    const { logDirs } = JSON.parse(/\{.*\}/.exec(shown)[0]).brokers[0]
    expect(logDirs.find(({ logDir }) => logDir === '/two').partitions).toMatchObject([
      { partition: 'moved-0', size: 69 },
    ])
  })

  test('LeaderElectionCommand returns a partition to its preferred leader', async () => {
    const [preferred, other] = placeOf('elected').replicas
    await mock.moveLeader('elected', 0, other)
    expect(await run('LeaderElectionCommand', '--election-type preferred --all-topic-partitions')).toMatch(
      /Successfully completed .*elected-0/,
    )
    expect(placeOf('elected').leader).toBe(preferred)
  })

  test('FeatureCommand lowers a feature', async () => {
    await run('FeatureCommand', 'downgrade --feature transaction.version=1')
    expect(await run('FeatureCommand', 'describe')).toMatch(
      /transaction.version [^F]*FinalizedVersionLevel: 1 /,
    )
  })
})
