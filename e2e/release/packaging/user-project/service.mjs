// Uses each part of the client that loads something late: the codecs, HTTP, optional libraries and the file store.
import { mkdtempSync } from 'node:fs'
import { createClient, fileOffsetStore, msgpackSerde, schemaRegistry } from 'tidemark/client'

const CODECS = ['gzip', 'snappy', 'lz4', 'zstd']

/** Copies the record of each topic `in-CODEC` to `out-CODEC`, and gives the errors of two libraries that are absent. */
export async function serve(brokers, registryUrl) {
  const client = createClient({ brokers })
  const registry = schemaRegistry({ url: registryUrl })
  const refusalOf = (work) => work().then(String, ({ code, message }) => `${code}: ${message}`)
  try {
    const consumer = await client.pullConsumer({
      groupId: 'copier',
      topics: CODECS.map((codec) => `in-${codec}`),
      mode: 'broadcast',
      offsetStore: fileOffsetStore({ directory: mkdtempSync('offsets-'), instanceId: 'one' }),
    })
    let copied = 0
    for await (const { topic, value } of consumer) {
      const compression = topic.replace('in-', '')
      await client.producer({ compression }).send({ topic: `out-${compression}`, value })
      if (++copied === CODECS.length) break
    }
    await client.producer({ value: msgpackSerde() }).send({ topic: 'typed', value: [1, 2] })
    await client.producer({ value: registry.avro({ schema: '"int"' }) }).send({ topic: 'typed', value: 21 })
    return [
      await refusalOf(async () => {
        const value = registry.protobuf({ schema: 'syntax = "proto3"; message Empty {}' })
        await client.producer({ value }).send({ topic: 'typed', value: {} })
      }),
      await refusalOf(async () => {
        const value = registry.jsonSchema({ schema: {} })
        await client.producer({ value }).send({ topic: 'typed', value: {} })
      }),
    ]
  } finally {
    await client.close()
    await registry.close()
  }
}
