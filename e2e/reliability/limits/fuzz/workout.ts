import type { Client } from '@tidemark/client'

/** Uses every part of the client once, under names that start with `name`. Throws unless the records come back. */
export async function workout(client: Client, name: string): Promise<void> {
  const { admin } = client
  const topic = name
  await admin.describeCluster()
  await admin.createTopics([{ topic, partitions: 1, config: { 'segment.ms': 60_000 } }])
  await admin.createPartitions([{ topic, partitions: 2 }])
  await admin.alterConfigs({ topic }, { 'retention.bytes': 1_000_000 })
  await admin.describeConfigs({ topic })
  await client
    .producer({ compression: 'gzip' })
    .sendMany(['a', 'b'].map((value) => ({ topic, partition: 0, value })))
  await client.transactionalProducer({ transactionalId: name }).transaction(async (tx) => {
    await tx.send({ topic, partition: 0, key: 'k', value: 'c', headers: { h: '1' } })
    await tx.sendOffsets(`${name}-classic`, [{ topic, partition: 1, nextOffset: 0n }])
  })
  for (const protocol of ['classic', 'consumer'] as const) {
    const groupId = `${name}-${protocol}`
    const consumer = await client.pullConsumer({
      groupId,
      protocol,
      topics: [topic],
      heartbeatIntervalMs: 200,
    })
    let seen = ''
    for (let polls = 0; polls < 600 && seen.length < 3; polls++)
      for (const { value } of await consumer.poll()) seen += value
    if (seen !== 'abc') throw new Error(`Group ${groupId} read "${seen}"`)
    await consumer.poll({ timeoutMs: 300 })
    await consumer.commitSync()
    await admin.lag(groupId)
    await consumer.close()
  }
  await admin.listGroups()
  await admin.deleteRecords([{ topic, partition: 0, before: 1n }])
}
