import { createProducer } from 'tidemark/client'

async function main() {
  for (const compression of ['gzip', 'snappy', 'lz4', 'zstd']) {
    const producer = createProducer({ brokers: process.argv[2] }, { compression })
    await producer.send({ topic: 'orders', value: compression })
    await producer.close()
  }
}

main()
