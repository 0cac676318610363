import { execFileSync } from 'node:child_process'
import { beforeAll, expect, test } from 'vitest'
import { launch, scratch, tidemark, withMock } from '../../../packages/cli/src/testing/commands.ts'
import { describeWithOpenssl, type KeyPair, selfSigned } from '../../support/certificates.ts'

describeWithOpenssl('the command over TLS', () => {
  let server: KeyPair
  let user: KeyPair
  beforeAll(async () => {
    server = await selfSigned('broker')
    user = await selfSigned('ann')
  })

  async function mutualTls() {
    const { cli } = await withMock({ tls: { ...server, ca: user.cert, requestCert: true } })
    const files = {
      ca: scratch('ca.pem', server.cert),
      cert: scratch('ann.pem', user.cert),
      key: scratch('ann.key', user.key),
    }
    const withProperties = (...lines) =>
      cli([
        'lag',
        '--command-config',
        scratch('client.properties', ['security.protocol=SSL', ...lines].join('\n')),
      ])
    return { cli, files, withProperties }
  }

  test('connects with PEM files from flags, and says which flag is missing', async () => {
    const { cli, files } = await mutualTls()
    expect(
      (await cli(['lag', '--tls-ca', files.ca, '--tls-cert', files.cert, '--tls-key', files.key])).status,
    ).toBe(0)
    expect(await cli('lag --tls')).toMatchObject({ status: 3, stderr: expect.stringContaining('--tls-ca') })
  })

  test("connects with Java's PEM stores, in files and inline", async () => {
    const { files, withProperties } = await mutualTls()
    const store = scratch('store.pem', user.key + user.cert)
    expect(
      (
        await withProperties(
          `ssl.truststore.location=${files.ca}`,
          'ssl.keystore.type=PEM',
          `ssl.keystore.location=${store}`,
        )
      ).status,
    ).toBe(0)
    const inline = (pem) => pem.trim().replaceAll('\n', ' \\\n  ')
    const outcome = await withProperties(
      `ssl.truststore.certificates=${inline(server.cert)}`,
      `ssl.keystore.certificate.chain=${inline(user.cert)}`,
      `ssl.keystore.key=${inline(user.key)}`,
    )
    expect(outcome).toMatchObject({ status: 0, stderr: '' })
  })

  test('connects with a PKCS12 key store, and explains the stores that Node cannot read', async () => {
    const { files, withProperties } = await mutualTls()
    const store = scratch('ann.p12')
    execFileSync('openssl', [
      'pkcs12',
      '-export',
      '-in',
      files.cert,
      '-inkey',
      files.key,
      '-out',
      store,
      '-passout',
      'pass:hunter2',
    ])
    const lines = [`ssl.truststore.location=${files.ca}`, `ssl.keystore.location=${store}`]
    expect((await withProperties(...lines, 'ssl.keystore.password=hunter2')).status).toBe(0)
    const wrong = await withProperties(...lines, 'ssl.keystore.password=hunter3')
    expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('is the password right?') })
    expect(wrong.stderr).not.toContain('hunter')
    expect((await withProperties(`ssl.truststore.location=${store}`)).stderr).toContain('keytool -list -rfc')
    const jks = scratch('ann.jks', Buffer.from('feedfeed00000002', 'hex'))
    expect((await withProperties(`ssl.keystore.location=${jks}`)).stderr).toContain('keytool -importkeystore')
  })

  test("the broker's config turns on TLS and SASL", async () => {
    const config = {
      tls: { key: scratch('key.pem', server.key), cert: scratch('cert.pem', server.cert) },
      sasl: { users: { ann: 'pw' } },
    }
    const broker = launch([
      'broker',
      '--port',
      '0',
      '--config',
      scratch('broker.json', JSON.stringify(config)),
    ])
    const [, address] = await broker.waitFor(/listening on (\S+)/)
    const args = [
      'lag',
      '-b',
      address,
      '--tls-ca',
      config.tls.cert,
      '--sasl-mechanism',
      'PLAIN',
      '--sasl-username',
      'ann',
    ]
    expect((await tidemark(args, { env: { TIDEMARK_SASL_PASSWORD: 'pw' } })).status).toBe(0)
    expect((await tidemark(args, { env: { TIDEMARK_SASL_PASSWORD: 'no' } })).status).toBe(3)
  })
})
