// Node has no flock, so a folder is locked by files named lock.<n>, and the highest n is the owner. Taking
// over means creating the next number exclusively, which only one contender can do. The highest file is
// never deleted, so numbers only rise and a slow contender cannot win with an old one.
//
//   The highest lock file is                          Then
//   absent, or released                               take over
//   of a process that is known to be dead             take over
//   of a process that is known to be alive            refuse
//   of a process out of sight, or unreadable          watch: refuse if its heartbeat moves, else take over

import { readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf, oneAtATime, sleep, systemErrorCode, type Timer } from '@tidemark/shared'
import type { OffsetStoreContext } from '../offset-store.ts'
import { storeError } from '../store-error.ts'
import { livenessOf, ownIdentity, type ProcessIdentity } from './process-identity.ts'

const HEARTBEAT_MS = 2000
const SILENCE_MS = 10_000
const WATCH_INTERVAL_MS = 250
const MAX_ATTEMPTS = 20

interface LockRecord extends ProcessIdentity {
  version: 1
  token: string
  beat: number
  released: boolean
}

export class FolderLock {
  /** Rises with every owner. */
  readonly number: number
  readonly #folder: string
  readonly #record: LockRecord
  readonly #context: OffsetStoreContext
  #heartbeat: Timer | null = null
  /** Keeps a check from reading the file while a heartbeat is writing it. */
  readonly #inTurn = oneAtATime()

  private constructor(folder: string, number: number, record: LockRecord, context: OffsetStoreContext) {
    this.#folder = folder
    this.number = number
    this.#record = record
    this.#context = context
    this.#scheduleHeartbeat()
  }

  static async acquire(folder: string, context: OffsetStoreContext): Promise<FolderLock> {
    const token = context.runtime.random.bytes(12).toString('hex')
    const record: LockRecord = { version: 1, ...(await ownIdentity()), token, beat: 0, released: false }
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const earlier = await lockNumbers(folder)
      const number = Math.max(0, ...earlier) + 1
      if (number > 1) await refuseIfOwned(folder, number - 1, record, context)
      try {
        await writeFile(lockPath(folder, number), JSON.stringify(record), { flag: 'wx' })
      } catch (error) {
        if (systemErrorCode(error) === 'EEXIST') continue
        throw error
      }
      if (Math.max(...(await lockNumbers(folder))) !== number) continue
      for (const old of earlier) await rm(lockPath(folder, old), { force: true })
      return new FolderLock(folder, number, record, context)
    }
    throw storeError(`Other processes keep taking the lock on the offsets in ${folder}`, {
      groupId: context.groupId,
    })
  }

  async assertHeld(): Promise<void> {
    if (await this.#inTurn(() => this.#isHeld())) return
    throw storeError(
      `The lock on the offsets in ${this.#folder} is lost: another process took it over, or the folder was deleted`,
      { groupId: this.#context.groupId },
    )
  }

  async release(): Promise<void> {
    this.#record.released = true
    this.#heartbeat?.cancel()
    await this.#rewrite()
  }

  #scheduleHeartbeat(): void {
    this.#heartbeat = this.#context.runtime.clock.setTimer(HEARTBEAT_MS, async () => {
      this.#record.beat++
      if ((await this.#rewrite()) && !this.#record.released) this.#scheduleHeartbeat()
    })
    this.#heartbeat.unref()
  }

  /** Returns false once the lock is lost. A failing disk is left to the next save to report. */
  #rewrite(): Promise<boolean> {
    return this.#inTurn(async () => {
      if (!(await this.#isHeld())) return false
      // Overwriting in place never recreates a deleted file or leaves an empty one. The space covers the
      // one character by which `true` is shorter than `false`.
      await writeFile(lockPath(this.#folder, this.number), `${JSON.stringify(this.#record)} `, { flag: 'r+' })
      return true
    }).catch((error) => {
      this.#context.logger.debug(
        { folder: this.#folder },
        `Cannot update an offset lock: ${messageOf(error)}`,
      )
      return true
    })
  }

  async #isHeld(): Promise<boolean> {
    if (Math.max(...(await lockNumbers(this.#folder))) !== this.number) return false
    return parseRecord(await readLock(this.#folder, this.number))?.token === this.#record.token
  }
}

async function refuseIfOwned(
  folder: string,
  number: number,
  own: ProcessIdentity,
  context: OffsetStoreContext,
): Promise<void> {
  const { clock } = context.runtime
  let seen: LockRecord | null = null
  for (let watchedMs = 0; ; watchedMs += WATCH_INTERVAL_MS) {
    const text = await readLock(folder, number)
    const owner = parseRecord(text)
    // A file that is gone has been succeeded, which the caller finds when it tries the next number.
    if (text === null || owner?.released) return
    const liveness = owner ? await livenessOf(owner, own) : 'unknown'
    if (liveness === 'dead') return
    if (owner && (liveness === 'alive' || (seen && seen.beat !== owner.beat))) {
      throw storeError(
        `The offsets in ${folder} are in use by process ${owner.pid} on ${owner.host}. ` +
          'Stop that consumer, or give this one its own instanceId.',
        { groupId: context.groupId },
      )
    }
    if (watchedMs >= SILENCE_MS) return
    if (watchedMs === 0)
      context.logger.info({ folder }, `Waiting up to ${SILENCE_MS} ms for the lock on ${folder}`)
    seen = owner ?? seen
    await sleep(clock, WATCH_INTERVAL_MS)
  }
}

function lockPath(folder: string, number: number): string {
  return join(folder, `lock.${number}`)
}

function orAbsent<T>(absent: T): (error: unknown) => T {
  return (error) => {
    if (systemErrorCode(error) === 'ENOENT') return absent
    throw error
  }
}

async function lockNumbers(folder: string): Promise<number[]> {
  const names = await readdir(folder).catch(orAbsent<string[]>([]))
  return names
    .filter((name) => /^lock\.[1-9]\d{0,14}$/.test(name))
    .map((name) => Number(name.slice('lock.'.length)))
}

function readLock(folder: string, number: number): Promise<string | null> {
  return readFile(lockPath(folder, number), 'utf8').catch(orAbsent(null))
}

function parseRecord(text: string | null): LockRecord | null {
  try {
    const record = JSON.parse(text ?? '') as LockRecord
    return typeof record.token === 'string' ? record : null
  } catch {
    return null
  }
}
