import { expect, test } from 'vitest'
import { launch, scratch } from '../../../packages/cli/src/testing/commands.ts'
import { describeWithOpenssl, selfSigned } from '../../support/certificates.ts'
import { clientFor } from '../../support/clients.ts'

describeWithOpenssl("the image's variables", () => {
  test('give one listener mutual TLS and another SASL, and ACLs bind the clients of both', async () => {
    const [server, admin] = await Promise.all([selfSigned('broker'), selfSigned('Admin/O=Shop')])
    const env = {
      KAFKA_LISTENERS: 'SSL://:0,APPS://127.0.0.1:0',
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: 'SSL:SSL,APPS:SASL_PLAINTEXT',
      KAFKA_SSL_KEYSTORE_LOCATION: scratch('broker.pem', server.key + server.cert),
      KAFKA_SSL_TRUSTSTORE_LOCATION: scratch('ca.pem', admin.cert),
      KAFKA_SSL_CLIENT_AUTH: 'required',
      KAFKA_SSL_PRINCIPAL_MAPPING_RULES: 'RULE:^O=Shop,CN=(.*)$/$1/L',
      KAFKA_SASL_ENABLED_MECHANISMS: 'PLAIN',
      KAFKA_LISTENER_NAME_APPS_PLAIN_SASL_JAAS_CONFIG:
        'org.apache.kafka.common.security.plain.PlainLoginModule required user_ann="secret";',
      KAFKA_AUTHORIZER_CLASS_NAME: 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      KAFKA_SUPER_USERS: 'User:admin',
    }
    const running = launch(['broker', '--json', '--ui', '--topic', 'orders', '--topic', 'salaries'], { env })
    const { brokers, listeners, uiUrl } = JSON.parse((await running.waitFor(/.*\n/))[0])
    expect(Object.keys(listeners)).toEqual(['APPS'])
    await clientFor(brokers, { tls: { ca: server.cert, ...admin } }).admin.createAcls([
      { principal: 'User:ann', operation: 'describe', resourceType: 'topic', resourceName: 'orders' },
    ])
    const ann = clientFor(listeners.APPS, {
      sasl: { mechanism: 'PLAIN', username: 'ann', password: 'secret' },
    })
    expect(await ann.admin.listTopics()).toEqual(['orders'])
    const view = async () => (await fetch(new URL('/api/view', uiUrl))).text()
    await expect.poll(view, { timeout: 30_000 }).toContain('salaries')
    expect(JSON.parse(await view()).cluster.brokers).toEqual(brokers)
  })
})
