import { beforeAll, expect, test } from 'vitest'
import { launch, scratch, tidemark } from '../../../packages/cli/src/testing/commands.ts'
import { describeWithOpenssl, type KeyPair, selfSigned } from '../../support/certificates.ts'

describeWithOpenssl('PEM text in place of a path', () => {
  let pair: KeyPair
  beforeAll(async () => {
    pair = await selfSigned('tidemark')
  })

  test.each([
    ['as it is', (pem) => pem],
    ['with CRLF', (pem) => pem.replaceAll('\n', '\r\n')],
    ['on one line', (pem) => pem.replaceAll('\n', ' ')],
    ['with \\n for its line breaks', (pem) => pem.replaceAll('\n', '\\n')],
  ])('gives mutual TLS, %s', async (_name, write) => {
    const [key, cert] = [write(pair.key), write(pair.cert)]
    const file = scratch('broker.json', JSON.stringify({ tls: { key, cert, ca: cert, requestCert: true } }))
    const [ready] = await launch(['broker', '--port', '0', '--json', '--config', file]).waitFor(/.*\n/)
    const env = { TIDEMARK_BROKERS: JSON.parse(ready).brokers[0] }
    const properties = (settings) => {
      const lines = Object.entries(settings).map(
        ([name, pem]) => `${name}=${pem.trim().replace(/\r?\n/g, '\\$&')}`,
      )
      return [
        'lag',
        '--command-config',
        scratch('c.properties', ['security.protocol=SSL', ...lines].join('\n')),
      ]
    }
    const outcomes = await Promise.all([
      tidemark('lag', {
        env: { ...env, TIDEMARK_TLS_CA: cert, TIDEMARK_TLS_CERT: cert, TIDEMARK_TLS_KEY: key },
      }),
      ...[
        ['lag', '--tls-ca', cert, '--tls-cert', cert, '--tls-key', key],
        properties({ 'ssl.truststore.location': cert, 'ssl.keystore.location': key + cert }),
        properties({
          'ssl.truststore.certificates': cert,
          'ssl.keystore.certificate.chain': cert,
          'ssl.keystore.key': key,
        }),
        properties({ 'ssl.ca.location': cert, 'ssl.certificate.location': cert, 'ssl.key.location': key }),
        properties({ 'ssl.ca.pem': cert, 'ssl.certificate.pem': cert, 'ssl.key.pem': key }),
      ].map((args) => tidemark(args, { env })),
    ])
    for (const outcome of outcomes) expect(outcome).toMatchObject({ status: 0 })
  })
})
