import {
  apis,
  encodeRequest,
  oauthBearerMechanism,
  parseBrokers,
  plainMechanism,
  type SaslMechanism,
  scramMechanism,
  Writer,
} from '@tidemark/shared'
import { expect, test } from 'vitest'
import { errorsOf, startRig, type WireRig } from '../../testing/wire-rig.ts'

const sasl = { users: { 'a=n,n': 's3cret', bob: 'other' }, tokens: ['s3cret'] }
const logIn = (rig: WireRig, mechanism?: SaslMechanism) =>
  rig.run(rig.connect(1, { sasl: mechanism }).request(apis.Metadata, {}))
const refused = { code: 'SASL_AUTHENTICATION_FAILED' }

test.each([
  ['PLAIN', (secret: string) => plainMechanism('a=n,n', secret)],
  ['SCRAM-SHA-256', (secret: string) => scramMechanism('SCRAM-SHA-256', 'a=n,n', secret)],
  ['SCRAM-SHA-512', (secret: string) => scramMechanism('SCRAM-SHA-512', 'a=n,n', secret)],
  ['OAUTHBEARER', (secret: string) => oauthBearerMechanism(() => secret)],
])('%s admits the right secret only, and never shows it', async (_name, mechanism) => {
  const rig = await startRig({ sasl })
  expect((await logIn(rig, mechanism('s3cret'))).brokers).toHaveLength(1)
  await expect(logIn(rig, mechanism('s3cret2'))).rejects.toMatchObject(refused)
  expect(JSON.stringify([rig.logged, rig.cluster.requests()])).not.toContain('s3cret')
})

test('an unknown user, a mechanism that is off and no SASL at all are refused', async () => {
  const rig = await startRig({ sasl: { ...sasl, mechanisms: ['PLAIN'] } })
  await expect(logIn(rig, plainMechanism('constructor', 'x'))).rejects.toMatchObject(refused)
  await expect(
    logIn(
      rig,
      oauthBearerMechanism(() => 's3cret'),
    ),
  ).rejects.toMatchObject({ code: 'UNSUPPORTED_SASL_MECHANISM' })
  await expect(logIn(rig)).rejects.toThrow()
  expect(rig.logged.at(-1)).toContain('has not authenticated')
  expect(rig.cluster.requests({ api: 'Metadata' })).toEqual([])
})

async function plainLogIn(rig: WireRig, credentials: string) {
  await rig.send(apis.SaslHandshake, { mechanism: 'PLAIN' })
  return rig.send(apis.SaslAuthenticate, { authBytes: Buffer.from(credentials) })
}

test('a request behind a failed authentication is not served', async () => {
  const rig = await startRig({ sasl })
  expect(errorsOf([await plainLogIn(rig, '\0bob\0wrong')])).toEqual(['SASL_AUTHENTICATION_FAILED'])
  await expect(rig.send(apis.SaslHandshake, { mechanism: 'PLAIN' })).rejects.toThrow()
})

test('a session lasts as long as it is renewed in time, by the same user', async () => {
  const rig = await startRig({ sasl, config: { 'connections.max.reauth.ms': 10_000 } })
  for (let round = 0; round < 2; round++) {
    expect((await plainLogIn(rig, '\0bob\0other')).sessionLifetimeMs).toBe(10_000n)
    await rig.cluster.advanceTime(9000)
    await rig.send(apis.Metadata, {})
  }
  await rig.cluster.advanceTime(2000)
  await expect(rig.send(apis.Metadata, {})).rejects.toThrow()
  expect(rig.logged).toEqual([expect.stringContaining('session has expired')])
  await plainLogIn(rig, '\0bob\0other')
  expect(errorsOf([await plainLogIn(rig, '\0a=n,n\0s3cret')])).toEqual(['SASL_AUTHENTICATION_FAILED'])
})

test('a token function sees the extensions, and what it throws stays out of the log', async () => {
  const tokens = async (token: string, { team }: Record<string, string>) => {
    if (team !== 'blue') throw new Error(`bad token ${token}`)
    return true
  }
  const rig = await startRig({ sasl: { tokens } })
  await logIn(
    rig,
    oauthBearerMechanism(() => 's3cret', { team: 'blue' }),
  )
  await expect(
    logIn(
      rig,
      oauthBearerMechanism(() => 's3cret'),
    ),
  ).rejects.toMatchObject(refused)
  expect(rig.logged.join()).toMatch(/^(?!.*s3cret).*"sasl.tokens" threw/)
})

test('an unsecured JWT is good until it expires', async () => {
  const rig = await startRig({ sasl: { tokens: 'unsecured-jwt' } })
  const parts = [{ alg: 'none' }, { sub: 'ann', exp: rig.cluster.now() / 1000 + 60 }]
  const jwt = oauthBearerMechanism(
    () => `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`,
  )
  await logIn(rig, jwt)
  await rig.cluster.advanceTime(60_000)
  await expect(logIn(rig, jwt)).rejects.toMatchObject(refused)
})

test('after version 0 of the handshake, SASL messages come bare', async () => {
  const rig = await startRig({ sasl })
  const frames: Buffer[] = []
  const [address = { host: '', port: 0 }] = parseBrokers(rig.cluster.brokers)
  const events = { onFrame: (frame: Buffer) => void frames.push(frame), onClose: () => undefined }
  const channel = await rig.run(rig.runtime.transport.connect(address, { maxFrameBytes: 1000 }, events))
  const header = { version: 0, correlationId: 1, clientId: null }
  const bare = new Writer()
  bare.bytes(Buffer.from('\0bob\0other'))
  channel.write([
    ...encodeRequest(apis.SaslHandshake, header, { mechanism: 'PLAIN' }),
    bare.toBuffer(),
    ...encodeRequest(apis.Metadata, header, {}),
  ])
  await rig.runtime.clock.runUntil(() => frames.length === 3, 100)
  expect(frames[1]).toHaveLength(0)
  expect(rig.cluster.requests({ api: 'Metadata' })).toMatchObject([{ outcome: 'answered' }])
})
