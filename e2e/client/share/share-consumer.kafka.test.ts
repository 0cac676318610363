import { giveUp, jsonSerde, type ShareDelivery, totalLag } from '@tidemark/client'
import { expect, test } from 'vitest'
import { clientFor, newTopic } from '../../support/clients.ts'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'

const numbers = (count: number) => Array.from({ length: count }, (_, index) => index)
const sorted = (values: number[]) => values.toSorted((a, b) => a - b)

function gate() {
  let open = () => {}
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { open, opened }
}

describeEachBroker('share consumers', (target) => {
  async function queue(count: number, partitions = 1) {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, partitions)
    const groupId = uniqueName('share')
    const producer = client.producer()
    const send = (values: unknown[]) =>
      producer.sendMany(values.map((value) => ({ topic, value: String(value) })))
    await send(numbers(count))
    const drained = () =>
      eventually(async () => {
        const total = totalLag(await client.admin.lag(groupId))
        expect(total).toMatchObject({ partitions, unknownPartitions: 0, remaining: 0n })
      })
    const options = {
      groupId,
      topics: [topic],
      fetchMaxWaitMs: 50,
      retry: { partitions: 1, delaysMs: [0, 0, 0] },
    }
    return { client, topic, groupId, send, drained, options }
  }

  test('eight members share one partition from its start, and take no more than they can begin', async () => {
    const { client, options, drained, groupId, topic } = await queue(200)
    const { open, opened } = gate()
    const seen: number[] = []
    const members = await Promise.all(
      numbers(8).map(() =>
        client.shareConsumer({
          ...options,
          concurrency: 3,
          async onRecord({ value }) {
            await opened
            seen.push(Number(value))
          },
        }),
      ),
    )
    await eventually(() => {
      for (const member of members)
        expect(member.metrics().handlers).toMatchObject({ running: 3, unfinished: 3 })
    })
    expect(members[0]?.metrics().acknowledged).toBe(0)
    expect((await client.admin.lag(groupId))[0]).toMatchObject({
      topic,
      sharedBy: { length: 8 },
      owner: null,
    })
    const [group] = await client.admin.describeGroups([groupId])
    expect(group).toMatchObject({ protocol: 'share', state: 'Stable', members: { length: 8 } })
    open()
    await drained()
    expect(sorted(seen)).toEqual(numbers(200))
  })

  test('a record that keeps failing, is given up or cannot be decoded becomes a dead letter, and can be replayed', async () => {
    const { client, options, drained, send, groupId } = await queue(4)
    await send(['{'])
    const attempts: string[] = []
    let mended = false
    const consumer = await client.shareConsumer({
      ...options,
      value: jsonSerde<number>(),
      onRecord({ value, topic, offset }, { attempt }) {
        attempts.push(mended ? `${topic}@${offset}` : `${value}:${attempt}`)
        if (value === 1 && attempt === 1) throw new Error('once')
        if (value === 2 && !mended) throw new Error('always')
        if (value === 3 && !mended) throw giveUp(new Error('never'))
      },
    })
    await drained()
    await consumer.close()
    expect(attempts.splice(0).sort()).toEqual(['0:1', '1:1', '1:2', '2:1', '2:2', '2:3', '2:4', '3:1'])
    const letters = await client.admin.listDeadLetters(groupId)
    expect(
      letters
        .map(({ record, attempts, error }) => `${record.value} ${attempts} ${error.slice(0, 13)}`)
        .sort(),
    ).toEqual(['2 4 always', '3 1 never', '{ 1 Cannot decode'])
    mended = true
    expect(await client.admin.replayDeadLetters(groupId)).toBe(3)
    await client.shareConsumer({
      ...options,
      onRecord: ({ topic, offset }) => attempts.push(`${topic}@${offset}`),
    })
    await eventually(() =>
      expect(attempts.toSorted()).toEqual([2, 3, 4].map((at) => `${options.topics[0]}@${at}`)),
    )
  })

  test('a record whose members all go away with it becomes a dead letter without another call', async () => {
    const { client, options, drained, groupId } = await queue(1)
    for (const attempt of [1, 2, 3, 4]) {
      const member = await client.sharePullConsumer(options)
      expect(await member.poll({ timeoutMs: 30_000 })).toMatchObject([{ attempt }])
      await member.close({ signal: AbortSignal.abort() })
    }
    const last = await client.shareConsumer({ ...options, onRecord: () => expect.unreachable() })
    await drained()
    expect(last.metrics().handlers).toMatchObject({ succeeded: 0, failed: 1, deadLettered: 1 })
    expect(await client.admin.listDeadLetters(groupId)).toMatchObject([
      { attempts: 4, error: expect.stringContaining('delivered 4 times and never acknowledged') },
    ])
  })

  test('a lock is renewed while the handler runs, and without renewal its loss aborts the signal', async () => {
    const [kept, lost] = await Promise.all(
      [true, false].map(async (renews) => {
        const { client, options, drained, groupId } = await queue(1)
        await client.admin.alterConfigs(
          { group: groupId },
          { 'share.record.lock.duration.ms': 1500, 'share.renew.acknowledge.enable': renews },
        )
        const calls: unknown[] = []
        await client.shareConsumer({
          ...options,
          async onRecord(_, { attempt, signal }) {
            if (attempt === 1) await new Promise((resolve) => setTimeout(resolve, 2200))
            calls.push([attempt, signal.reason?.code])
          },
        })
        await drained()
        await eventually(() => expect(calls).toContainEqual([1, renews ? undefined : 'LOCK_LOST']))
        return calls
      }),
    )
    expect(kept).toEqual([[1, undefined]])
    expect(lost).toContainEqual([2, undefined])
  })

  test('the pull form delivers again what is released, and skips aborted records and markers', async () => {
    const { client, options, drained, topic, groupId } = await queue(2)
    const writer = client.transactionalProducer({ transactionalId: uniqueName('writer') })
    const aborted = writer.transaction(async (transaction) => {
      await transaction.send({ topic, value: 'aborted' })
      throw new Error('undo')
    })
    await expect(aborted).rejects.toThrow('undo')
    await writer.transaction((transaction) => transaction.send({ topic, value: '2' }))
    const consumer = await client.sharePullConsumer(options)
    const seen: ShareDelivery[] = []
    for await (const delivery of consumer) {
      const value = Number(delivery.record.value)
      if (value === 0 && delivery.attempt === 1) delivery.release()
      else if (value === 1) delivery.reject(new Error('no'))
      else delivery.accept()
      if (seen.push(delivery) === 4) break
    }
    await consumer.flush()
    expect(consumer.metrics()).toMatchObject({
      acknowledged: 4,
      handlers: { unfinished: 0, deadLettered: 1 },
    })
    expect(seen.map(({ record, attempt }) => `${record.value}:${attempt}`).sort()).toEqual([
      '0:1',
      '0:2',
      '1:1',
      '2:1',
    ])
    expect(await consumer.poll({ timeoutMs: 100 })).toEqual([])
    await drained()
    expect(await client.admin.listDeadLetters(groupId)).toMatchObject([{ error: 'no' }])
  })

  test('health names a partition that the broker holds back behind a long aborted transaction', async () => {
    const { client, options, send, topic } = await queue(1)
    const transaction = await client.transactionalProducer({ transactionalId: uniqueName('tx') }).begin()
    for (const _ of numbers(6)) await transaction.sendMany(numbers(500).map(() => ({ topic, value: 'no' })))
    await transaction.abort()
    await send(['behind'])
    const seen: string[] = []
    const onRecord = ({ value }: { value: Buffer | null }) => seen.push(String(value))
    const consumer = await client.shareConsumer({ ...options, stallTimeoutMs: 1000, onRecord })
    await eventually(() => expect(consumer.health().stalls).toMatchObject([{ topic, cause: 'fetch' }]))
    expect(consumer.health().reason).toContain('aborted with more than 2000 records')
    expect(seen).toEqual(['0'])
  })

  test("startFrom 'latest' is fixed when creation resolves, and is kept by members without the option", async () => {
    const { client, options, send, groupId } = await queue(3)
    const seen: string[] = []
    const onRecord = ({ value }: { value: Buffer | null }) => seen.push(String(value))
    await client.shareConsumer({ ...options, startFrom: 'latest', onRecord })
    expect(await client.admin.committed(groupId, { topics: options.topics })).toMatchObject([
      { nextOffset: 3n },
    ])
    await send(['new'])
    await client.shareConsumer({ ...options, onRecord })
    await eventually(() => expect(seen).toEqual(['new']))
    const configs = await client.admin.describeConfigs({ group: groupId })
    expect(
      configs.filter(({ source }) => source === 'group').map(({ name, value }) => `${name}=${value}`),
    ).toEqual([
      'share.auto.offset.reset=latest',
      'share.delivery.count.limit=10',
      'share.isolation.level=read_committed',
    ])
  })

  test('admin reads, resets and deletes the offsets of a stopped share group', async () => {
    const { client, options, drained, groupId, topic } = await queue(10)
    const { admin } = client
    const consume = async () => {
      const seen: number[] = []
      const consumer = await client.shareConsumer({
        ...options,
        onRecord: ({ value }) => seen.push(Number(value)),
      })
      await drained()
      await expect(admin.resetOffsets(groupId, [topic], 0n)).rejects.toMatchObject({
        code: 'NON_EMPTY_GROUP',
      })
      await consumer.close()
      return sorted(seen)
    }
    await admin.setOffsets(groupId, [{ topic, partition: 0, nextOffset: 4n }], { share: true })
    expect(await admin.committed(groupId)).toEqual([{ topic, partition: 0, nextOffset: 4n }])
    expect(await consume()).toEqual([4, 5, 6, 7, 8, 9])
    expect(await admin.resetOffsets(groupId, [topic], { shiftBy: -2n })).toMatchObject([
      { previous: 10n, nextOffset: 8n, repeated: 2n },
    ])
    expect((await admin.lag(groupId, { readRecords: true }))[0]).toMatchObject({
      remaining: 2n,
      oldestOffset: 8n,
    })
    expect(await consume()).toEqual([8, 9])
    await admin.deleteOffsets(groupId, [topic])
    expect(await admin.committed(groupId)).toEqual([])
    await admin.deleteGroups([groupId])
    expect(await admin.describeGroups([groupId])).toMatchObject([{ state: 'Dead' }])
  })

  test('a consumer group of the same name, and more retries than deliveries, are refused at once', async () => {
    const { client, options, groupId, topic } = await queue(1)
    const onRecord = () => {}
    await expect(
      client.shareConsumer({ ...options, retry: { delaysMs: numbers(9) }, onRecord }),
    ).rejects.toThrow(/makes 10 attempts, but the broker drops a record .* after \d+ deliveries/)
    await client.admin.setOffsets(groupId, [{ topic, partition: 0, nextOffset: 0n }])
    await expect(client.shareConsumer({ ...options, onRecord })).rejects.toThrow(/is not a share group/)
  })
})
