import { expect, test } from 'vitest'
import { clientFor, newTopic } from '../../support/clients.ts'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'

const module = new URL('./fixtures/worker-handler.mjs', import.meta.url)

describeEachBroker('a handler in worker threads', (target) => {
  test('keeps order, retries and exactly-once outputs, and is ended by its time-out', async () => {
    const client = clientFor(target.brokers)
    const [topic, output] = await Promise.all([newTopic(client), newTopic(client)])
    const values = ['0 fine', '1 throws', '2 spins', '3 exits', '4 hopeless', '5 fine']
    const filler = { topic, value: Buffer.alloc(100_000), headers: { tag: 'filler' } }
    const records = values.map((value) => ({ topic, key: 'k', value, headers: { output, tag: 'work' } }))
    await client.producer().sendMany([filler, ...records])
    const failures = []
    await client.pushConsumer({
      ...{
        groupId: uniqueName('group'),
        topics: [topic],
        filter: ['work'],
        ordering: 'key',
        handlerTimeoutMs: 5000,
      },
      ...{ delivery: 'exactly-once', transactionalId: uniqueName('id'), workers: { module, count: 2 } },
      retry: { whenExhausted: 'skip' },
      on: {
        recordFailed: ({ error, action }) =>
          failures.push([action, error.cause?.code ?? error.code ?? error.message]),
      },
    })
    const written = []
    const onRecord = ({ key, value }) => written.push(`${value}: ${key}`)
    await client.pushConsumer({ groupId: uniqueName('group'), topics: [output], onRecord })
    const expected = ['0 fine: 1', '1 throws: 2', '2 spins: 2', '3 exits: 2', '5 fine: 1']
    await eventually(() => expect(written).toEqual(expected.map((line) => `${line} false true`)))
    expect(failures).toEqual([
      ['retry', 'Not yet'],
      ['retry', 'HANDLER_TIMED_OUT'],
      ['retry', expect.stringContaining('process.exit(1)')],
      ['skip', 'NO_ORDER'],
    ])
  })

  test.each([
    [new URL('./fixtures/absent.mjs', import.meta.url), 'absent.mjs'],
    ['./handler.js', 'must be an absolute path'],
  ])('refuses the module %s at creation', async (module, words) => {
    const options = { groupId: 'group', topics: ['topic'], workers: { module, count: 1 } }
    await expect(clientFor(target.brokers).pushConsumer(options)).rejects.toThrow(words)
  })
})
