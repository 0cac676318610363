import { once } from 'node:events'
import { connect } from 'node:net'
import { formatReport, runConformance } from '@tidemark/conformance'
import { startMockCluster } from '@tidemark/mock-broker'
import { parseBrokers } from '@tidemark/shared'
import { expect, onTestFinished, test } from 'vitest'
import { describeWithOpenssl, selfSigned } from '../../support/certificates.ts'
import { startMockTarget } from './mock-target.ts'

const password = 'the-right-password'
const sasl = { users: { ann: password }, tokens: ['good-token'] }

describeWithOpenssl('with a certificate', () => {
  test('the cases that write raw frames and restart nodes pass over TLS with SCRAM', async () => {
    const pair = await selfSigned('broker')
    await using target = await startMockTarget({ tls: pair, sasl })
    const access = { tls: { ca: pair.cert }, sasl: { mechanism: 'SCRAM-SHA-256', username: 'ann', password } }
    const { results } = await runConformance({ ...target.options, ...access, only: ['WIRE', 'STORE-12'] })
    expect(results.filter(({ status }) => status !== 'passed')).toEqual([])
    await expect(runConformance({ ...target.options, ...access, tls: true })).rejects.toThrow(/tls\.ca/)
  })
})

test.for([
  { mechanism: 'PLAIN', username: 'ann', password },
  { mechanism: 'OAUTHBEARER', token: 'good-token' },
])('$mechanism logs in, and no report shows the login', async (login) => {
  await using cluster = await startMockCluster({ sasl })
  cluster.fault({ api: 'OffsetCommit' }, { error: 'UNKNOWN_SERVER_ERROR' })
  const report = await runConformance({
    brokers: cluster.brokers,
    sasl: login,
    only: ['FETCH-02', 'COMMIT-01'],
  })
  expect(report.results.map(({ status }) => status)).toEqual(['failed', 'passed'])
  expect(formatReport(report, 'json')).toContain('OffsetCommit v9')
  expect(formatReport(report, 'json')).not.toMatch(/sasl|the-right-password|good-token/i)
})

test('a refused login or a missing one rejects before any case runs', async () => {
  await using cluster = await startMockCluster({ sasl })
  const wrong = { mechanism: 'PLAIN', username: 'ann', password: 'wrong' }
  await expect(runConformance({ brokers: cluster.brokers, sasl: wrong })).rejects.toThrow(
    /SASL PLAIN authentication/,
  )
  await expect(runConformance({ brokers: cluster.brokers })).rejects.toThrow(/"tls" or "sasl"/)
})

test('a cluster that is down rejects with its address', async () => {
  // Nothing listens on the near end of a connection, and unlike a freed port, no other process can take it.
  await using cluster = await startMockCluster()
  const socket = connect(parseBrokers(cluster.brokers)[0]).on('error', () => {})
  onTestFinished(() => void socket.destroy())
  await once(socket, 'connect')
  const brokers = `${socket.localAddress}:${socket.localPort}`
  await expect(runConformance({ brokers })).rejects.toThrow(`Cannot connect to ${brokers}`)
})

test.for([
  [{ brokers: undefined }, /"brokers"/],
  [{ broker: 'a:1' }, /"broker" is not known/],
  [{ prefix: 'no spaces' }, /"prefix"/],
  [{ controls: { advanceTme() {} } }, /"controls.advanceTme" is not known/],
  [{ controls: { advanceTime() {} }, concurrency: 4 }, /"concurrency" must be 1/],
  [{ only: ['COMMIT-99'] }, /No case is named "COMMIT-99"/],
])('refuses %o without sending anything', async ([options, problem]) => {
  await using cluster = await startMockCluster()
  await expect(runConformance({ brokers: cluster.brokers, ...options })).rejects.toThrow(problem)
  expect(cluster.requests()).toEqual([])
})

test('a case that the target cannot run is skipped, and a part is named as not checked', async () => {
  await using cluster = await startMockCluster()
  const { results } = await runConformance({
    brokers: cluster.brokers,
    only: ['STORE-13', 'EXPIRE-01', 'LIST-07'],
  })
  expect(results).toMatchObject([
    { id: 'STORE-13', status: 'skipped', reason: 'needs the moveCoordinator control, 2 nodes' },
    { id: 'EXPIRE-01', status: 'skipped', reason: expect.stringContaining('offsets.retention.minutes ≤ 1') },
    {
      id: 'LIST-07',
      status: 'passed',
      unchecked: ['older epochs, for lack of the moveLeader control, 2 nodes'],
    },
  ])
})
