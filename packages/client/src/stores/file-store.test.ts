import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { systemRuntime, virtualRuntime } from '@tidemark/shared'
import { beforeEach, describe, expect, test, vi } from 'vitest'
import { temporaryFolder } from '../../../shared/src/testing/temporary-folder.ts'
import { fileOffsetStore } from './file-store.ts'
import { orders, storeContext } from './testing/store-context.ts'
import { testStoreContract, withStore } from './testing/store-contract.ts'

let directory = ''
beforeEach(() => {
  directory = temporaryFolder()
})

const store = (options = {}) => fileOffsetStore({ directory, instanceId: 'a', ...options })
const path = (name = '') => join(directory, 'billing', 'a', name)
const save = (...positions) => withStore(store(), storeContext(), (open) => open.save(positions))
const list = (context = storeContext(), options = {}) =>
  withStore(store(options), context, (open) => open.list())

testStoreContract(store)

test('gives awkward ids a folder each, inside the directory', async () => {
  const ids = [
    '..',
    '.',
    '../../x',
    'a/b',
    'a\\b',
    'a_b',
    'A_b',
    '10.0.0.1:80@x',
    'con',
    'NUL.txt',
    'a.',
    ' ',
    '\0',
  ]
  ids.push('é', 'e\u0301', '\ud800', '\ud801', 'x'.repeat(5000), `${'x'.repeat(5000)}y`)
  const open = (id, use) => withStore(store({ instanceId: id }), storeContext({ groupId: id }), use)
  for (const [i, id] of ids.entries()) await open(id, (opened) => opened.save([orders(0, BigInt(i))]))
  for (const [i, id] of ids.entries())
    expect(await open(id, (opened) => opened.list())).toEqual([orders(0, BigInt(i))])
  const names = fs.readdirSync(directory)
  expect(names).toHaveLength(ids.length)
  for (const name of names) expect(name).toMatch(/^[a-z0-9_~-]{1,64}$/)
})

test.each([
  [{ instanceId: undefined }, /"instanceId" must be given/],
  [{ directory: '' }, /"directory"/],
  [{ whenCorrupt: 'ignore' }, /"whenCorrupt"/],
  [{ dir: 'x' }, /"dir" is not known/],
])('refuses the options %j', (options, message) => {
  expect(() => store(options)).toThrow(message)
})

describe('damage', () => {
  test.each([
    ['empty', () => fs.truncateSync(path('offsets.json'), 0)],
    ['cut short', () => fs.truncateSync(path('offsets.json'), 90)],
    ['missing', () => fs.rmSync(path('offsets.json'))],
  ])('a file that is %s is restored from its backup, which has the latest save', async (reason, damage) => {
    await save(orders(0, 90n))
    await save(orders(0, 5n), orders(1, 6n))
    damage()
    const context = storeContext()
    expect(await list(context)).toEqual([orders(0, 5n), orders(1, 6n)])
    expect(await list(context)).toHaveLength(2)
    expect(context.warnings).toEqual([expect.stringContaining(`offsets.json is ${reason}`)])
  })

  test('two truncated copies fail every start, until a reset is asked for', async () => {
    await save(orders(0, 5n))
    fs.truncateSync(path('offsets.json'), 0)
    fs.truncateSync(path('offsets.json.bak'), 40)
    const lost = /offsets.json is empty, and offsets.json.bak is cut short.*whenCorrupt/
    await expect(list()).rejects.toThrow(lost)
    await expect(list()).rejects.toMatchObject({ code: 'OFFSET_STORE_FAILED', retriable: false })
    await expect(list(storeContext({ readOnly: true }), { whenCorrupt: 'reset' })).rejects.toThrow(lost)
    const context = storeContext()
    expect(await list(context, { whenCorrupt: 'reset' })).toEqual([])
    expect(context.warnings).toEqual([expect.stringContaining('are lost')])
    expect(fs.statSync(path('offsets.json.bak.corrupt')).size).toBe(40)
  })

  test("another instance's file is refused and left alone, even for a reset", async () => {
    await save(orders(0, 5n))
    fs.cpSync(path(), path('../b'), { recursive: true })
    await expect(list(storeContext(), { instanceId: 'b', whenCorrupt: 'reset' })).rejects.toThrow(
      /belongs to instance 'a'/,
    )
    expect(fs.readFileSync(path('../b/offsets.json'))).toEqual(fs.readFileSync(path('offsets.json')))
  })

  test('a reader of a store that does not exist creates nothing', async () => {
    expect(await list(storeContext({ readOnly: true }))).toEqual([])
    expect(fs.readdirSync(directory)).toEqual([])
  })
})

describe('an unwritable folder', () => {
  /** Permissions do not bind root, so root does this as the user `nobody`. */
  async function whileReadOnly(work) {
    const isRoot = process.geteuid() === 0
    fs.chmodSync(directory, 0o755)
    fs.chmodSync(path(), 0o555)
    if (isRoot) process.seteuid(65_534)
    try {
      await work()
    } finally {
      if (isRoot) process.seteuid(0)
      fs.chmodSync(path(), 0o755)
    }
  }

  test('fails the start, and can still be read', async () => {
    await save(orders(0, 5n))
    await whileReadOnly(async () => {
      await expect(list()).rejects.toThrow(/Cannot open the offsets of group 'billing' in .*EACCES/)
      expect(await list(storeContext({ readOnly: true }))).toEqual([orders(0, 5n)])
    })
  })

  test('fails the save that corrects an expired offset, and a later save succeeds', async () => {
    await withStore(store(), storeContext(), async (open) => {
      await open.save([orders(0, 5n)])
      await whileReadOnly(() => expect(open.save([orders(0, 900n)])).rejects.toThrow(/Cannot save .*EACCES/))
      expect(await open.list()).toEqual([orders(0, 5n)])
      await open.save([orders(0, 900n)])
    })
    expect(await list()).toEqual([orders(0, 900n)])
  })

  test('is named when the directory is a file', async () => {
    fs.writeFileSync(join(directory, 'file'), '')
    await expect(list(storeContext(), { directory: join(directory, 'file') })).rejects.toThrow(/ENOTDIR/)
  })
})

describe('the lock', () => {
  const rewriteLock = (changes) => {
    const record = JSON.parse(fs.readFileSync(path('lock.1'), 'utf8'))
    fs.writeFileSync(path('lock.1'), JSON.stringify({ ...record, released: false, ...changes }))
  }
  /** A context whose waits pass at once, and are counted. Heartbeats never fire. */
  function hurried(onWait = () => {}) {
    const waits = []
    const setTimer = (delayMs, callback) => {
      if (delayMs < 1000) {
        onWait(waits.push(delayMs))
        queueMicrotask(callback)
      }
      return { cancel() {}, unref() {} }
    }
    const context = storeContext({ runtime: { ...systemRuntime, clock: { setTimer } } })
    return { context, waitedMs: () => waits.reduce((sum, ms) => sum + ms, 0) }
  }

  test('refuses a second process, and passes at once after each SIGKILL with no save torn or lost', async () => {
    const program = fileURLToPath(new URL('./testing/saving-process.ts', import.meta.url))
    for (let round = 1; round <= 3; round++) {
      const child = spawn(process.execPath, ['--import', 'tsx', program, directory], {
        stdio: ['ignore', 'pipe', 'inherit'],
      })
      const closed = once(child, 'close')
      let printed = ''
      child.stdout.on('data', (chunk) => {
        printed += chunk
      })
      try {
        await vi.waitUntil(() => printed.split('\n').length > round * 3, { timeout: 30_000 })
        await expect(list()).rejects.toThrow(`in use by process ${child.pid}`)
      } finally {
        child.kill('SIGKILL')
        await closed
      }
      const { context, waitedMs } = hurried()
      const [first, second] = await list(context)
      expect([0n, 1n]).toContain(first.nextOffset - BigInt(printed.trim().split('\n').at(-1)))
      expect(second.nextOffset).toBe(first.nextOffset)
      expect([waitedMs(), context.warnings]).toEqual([0, []])
      expect(fs.readdirSync(path()).sort()).toEqual([`lock.${round * 2}`, 'offsets.json', 'offsets.json.bak'])
    }
  })

  test.runIf(process.platform === 'linux')('is not held by a later process with the same pid', async () => {
    await save(orders(0, 5n))
    rewriteLock({ started: '1' })
    const { context, waitedMs } = hurried()
    expect([await list(context), waitedMs()]).toEqual([[orders(0, 5n)], 0])
  })

  test('goes to exactly one of many contenders', async () => {
    for (let round = 0; round < 5; round++) {
      const results = await Promise.allSettled(Array.from({ length: 8 }, () => store().open(storeContext())))
      const winners = results.filter((result) => result.status === 'fulfilled')
      await Promise.all(winners.map(({ value }) => value.close()))
      expect(winners).toHaveLength(1)
    }
  })

  test.each([
    ['of another container', () => rewriteLock({ scope: 'elsewhere' })],
    ['that a power cut emptied', () => fs.truncateSync(path('lock.1'))],
  ])('%s is taken after ten silent seconds', async (_, stage) => {
    await save(orders(0, 5n))
    stage()
    const { context, waitedMs } = hurried()
    expect([await list(context), waitedMs()]).toEqual([[orders(0, 5n)], 10_000])
  })

  test('of another container is respected when its heartbeat moves', async () => {
    await save(orders(0, 5n))
    rewriteLock({ scope: 'elsewhere', host: 'pod-2' })
    const { context } = hurried((count) => count === 8 && rewriteLock({ beat: 1 }))
    await expect(list(context)).rejects.toThrow(/in use by process \d+ on pod-2/)
  })

  test('has a heartbeat, which stops on close', async () => {
    const runtime = virtualRuntime()
    await withStore(store(), storeContext({ runtime }), async () => {
      for (const beat of [1, 2]) {
        await runtime.clock.advance(2000)
        await vi.waitUntil(() => runtime.clock.pendingTimers === 1, { timeout: 30_000 })
        expect(JSON.parse(fs.readFileSync(path('lock.1'), 'utf8')).beat).toBe(beat)
      }
    })
    expect(runtime.clock.pendingTimers).toBe(0)
  })

  test("an owner that was taken for dead cannot overwrite its successor's offsets or release its lock", async () => {
    const stalled = await store().open(hurried().context)
    rewriteLock({ scope: 'elsewhere' })
    await withStore(store(), hurried().context, async (successor) => {
      await successor.save([orders(0, 5n)])
      await expect(stalled.save([orders(0, 99n)])).rejects.toThrow(/lock .* is lost/)
      await stalled.close()
      await expect(list()).rejects.toThrow(/in use/)
    })
    expect(await list()).toEqual([orders(0, 5n)])
  })

  test('a deleted folder fails the next save', async () => {
    await withStore(store(), storeContext(), async (open) => {
      fs.rmSync(path(), { recursive: true })
      await expect(open.save([orders(0, 5n)])).rejects.toThrow(/folder was deleted/)
    })
  })
})
