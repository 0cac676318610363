import { chmod, readdir, truncate, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileOffsetStore } from '@tidemark/client'
import { expect, onTestFinished, test } from 'vitest'
import { range } from '../../../packages/shared/src/testing/numbers.ts'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker } from '../../support/kafka/index.ts'
import { scene } from './testing/scene.ts'

const broadcast = (directory, instanceId = 'web-1') => ({
  mode: 'broadcast',
  offsetStore: fileOffsetStore({ directory, instanceId }),
})

async function consumeTo(consume, options, end) {
  const consumer = await consume(options)
  await eventually(() => expect(consumer.progress()[0].committed).toBe(BigInt(end)))
  await consumer.close()
  return consumer.seen
}

async function offsetFiles(directory) {
  const paths = await readdir(directory, { recursive: true })
  return paths
    .filter((path) => /offsets[^/]*$/.test(path))
    .sort()
    .map((path) => join(directory, path))
}

describeEachBroker('broadcast', (target) => {
  test('three instances each get everything, and a killed one resumes from its file', async () => {
    const { client, groupId, directory, produce, consume, spawnConsumer } = await scene(target, 2)
    const victim = spawnConsumer({ mode: 'broadcast', store: { directory, instanceId: 'a' } })
    const others = [
      await consume(broadcast(directory, 'b')),
      await consume({ ...broadcast(directory, 'c'), ordering: 'none' }),
    ]
    await produce(20)
    await eventually(() => expect(victim.committed).toEqual([10, 10]))
    expect(new Set(victim.handled).size).toBe(20)
    await victim.kill()

    await produce(4)
    const successor = await consume({ ...broadcast(directory, 'a'), startFrom: 'latest' })
    await eventually(() => expect(successor.seen.toSorted()).toEqual([10, 10, 11, 11]))
    for (const other of others) await eventually(() => expect(other.seen).toHaveLength(24))
    expect((await client.admin.listGroups()).map((group) => group.groupId)).not.toContain(groupId)
  })

  test('a second process with the same id is refused, and the first goes on', async () => {
    const { directory, produce, consume, spawnConsumer } = await scene(target)
    const first = await consume(broadcast(directory))
    const second = spawnConsumer({ mode: 'broadcast', store: { directory, instanceId: 'web-1' } })
    await second.exited
    expect(second.error).toContain(`${process.pid}`)
    await produce(3)
    await eventually(() => expect(first.progress()[0].committed).toBe(3n))
    expect(second.handled).toEqual([])
  })

  test('a truncated file recovers from its backup; with both truncated the start fails', async () => {
    const { directory, warnings, produce, consume } = await scene(target)
    const options = { ...broadcast(directory), startFrom: 'latest' }
    await consumeTo(consume, options, 0)
    await produce(5)
    await consumeTo(consume, options, 5)
    await produce(2)

    const [main] = await offsetFiles(directory)
    await truncate(main, 20)
    expect((await consumeTo(consume, options, 7)).slice(-2)).toEqual([5, 6])
    expect(warnings.join()).toMatch(/backup/)

    for (const file of await offsetFiles(directory)) await truncate(file, 0)
    await expect(consume(options)).rejects.toMatchObject({
      code: 'OFFSET_STORE_FAILED',
      message: expect.stringContaining(directory),
    })
  })

  test('a folder that cannot be written fails the start, and nothing is delivered', async () => {
    const { directory, produce, consume } = await scene(target)
    await produce(1)
    // Permissions do not bind root, but nobody can make a folder inside a file.
    const asRoot = process.getuid?.() === 0
    const folder = asRoot ? join(directory, 'file') : directory
    await (asRoot ? writeFile(folder, '') : chmod(folder, 0o555))
    onTestFinished(() => chmod(folder, 0o755))
    const delivered = []
    await expect(
      consume({ ...broadcast(folder), onRecord: (record) => delivered.push(record) }),
    ).rejects.toMatchObject({
      code: 'OFFSET_STORE_FAILED',
      message: expect.stringContaining(folder),
    })
    expect(delivered).toEqual([])
  })

  test.each([
    ['a colon', '10.0.0.7:8080@web'],
    ['slashes and dots', '../../web'],
    ['400 characters', 'w'.repeat(400)],
  ])('an id with %s resumes after a restart and gets the backlog', async (_, instanceId) => {
    const { directory, produce, consume } = await scene(target)
    const options = { ...broadcast(directory, instanceId), startFrom: 'latest' }
    await produce(2)
    expect(await consumeTo(consume, options, 2)).toEqual([])
    await produce(3)
    expect(await consumeTo(consume, options, 5)).toEqual([2, 3, 4])
  })

  test('a recreated topic is read from its start, even once it has outgrown the saved offset', async () => {
    const { client, topic, directory, produce, consume } = await scene(target)
    await produce(3)
    await consumeTo(consume, broadcast(directory), 3)
    await client.admin.deleteTopics([topic])
    await client.admin.createTopics([{ topic, partitions: 1 }])
    await client.producer().sendMany(range(0, 6).map((n) => ({ topic, value: `${n}` })))
    expect(await consumeTo(consume, broadcast(directory), 6)).toEqual(range(0, 6))
  })
})
