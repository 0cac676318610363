import { fileURLToPath } from 'node:url'
import { Kafka, logLevel } from 'kafkajs'
import { expect, test } from 'vitest'
import { describeEachBroker, describeJava, runJava, spawnJava, uniqueName } from './index.ts'

describeEachBroker('a test broker', (target) => {
  test('serves an independent client', async () => {
    const admin = new Kafka({ brokers: target.brokers, logLevel: logLevel.NOTHING }).admin()
    const topic = uniqueName()
    await admin.connect()
    await admin.createTopics({ topics: [{ topic }], waitForLeaders: false })
    await expect.poll(() => admin.listTopics(), { timeout: 30_000 }).toContain(topic)
    await admin.disconnect()
  })
})

describeJava('Java programs', () => {
  test('a source file runs against the Kafka jars and talks in lines', async () => {
    await using java = await spawnJava(fileURLToPath(new URL('./fixtures/Echo.java', import.meta.url)))
    java.stdin.write('héllo\n')
    await java.waitForLine(/^héllo$/)
    expect(java.lines).toEqual(['OFFSET_COMMIT', 'héllo'])
  })

  test('a failure carries the output', async () => {
    await expect(runJava('NoSuchTool')).rejects.toThrow(/org\.apache\.kafka\.tools\.NoSuchTool/)
  })
})
