// One call of `run`, until `stop`.
//
// | State     | Becomes                                                            |
// | --------- | ------------------------------------------------------------------ |
// | joining   | consuming; crashed if the join fails                               |
// | consuming | crashed if a handler fails for good, or the engine does            |
// | crashed   | joining after a wait, if the error is retriable and the program agrees; otherwise stopped |
//
// `stop` leads from any state to stopped, once the handlers at work have returned.
import { messageOf, sleep, systemClock } from '@tidemark/shared'
import type { Link } from '../connection/link.ts'
import { retryDelayMs } from '../connection/retry.ts'
import { KafkaJSNumberOfRetriesExceeded } from '../errors/classes.ts'
import { translate } from '../errors/translate.ts'
import { Member } from './member.ts'
import { Runner, type RunnerParts } from './runner.ts'

/** Whether the error or one of its causes may pass. That covers a handler whose own send ran out of retries. */
function mayPass(error: Error): boolean {
  const chain = new Set<{ cause?: unknown; retriable?: unknown }>([error])
  for (const link of chain) {
    if (link instanceof KafkaJSNumberOfRetriesExceeded || link.retriable === true) return true
    if (link.cause instanceof Object) chain.add(link.cause)
  }
  return false
}

export class Lifecycle {
  /** Resolves at the first join or crash. */
  readonly started: Promise<void>
  /** Null between a crash and the next join. */
  member: Member | null = null
  /** True once nothing will be consumed again. */
  isOver = false
  readonly #parts: RunnerParts
  readonly #link: Link
  readonly #stop = new AbortController()
  #runner: Runner | null = null
  #consuming: Promise<unknown> = Promise.resolve()
  #markStarted = (): void => undefined

  constructor(parts: Omit<RunnerParts, 'stopping'>, link: Link) {
    this.#parts = { ...parts, stopping: this.#stop.signal }
    this.#link = link
    this.started = new Promise((resolve) => {
      this.#markStarted = resolve
    })
    void this.#supervise()
  }

  wake(): void {
    this.#runner?.wake()
  }

  /** It does not wait for `restartOnFailure`, which may itself call `stop`. */
  async stop(): Promise<void> {
    this.#stop.abort()
    this.wake()
    await this.#consuming
    this.isOver = true
  }

  async #supervise(): Promise<void> {
    const { config, events, logger, retry, stopping } = this.#parts
    const { groupId } = config
    while (!stopping.aborted) {
      const consuming = this.#consume().then(() => null, translate)
      this.#consuming = consuming
      const error = await consuming
      if (error === null) break
      logger.error(`Crash: ${error.name}: ${error.message}`, { groupId, stack: error.stack })
      if (stopping.aborted) break
      // The crash is what gets reported, whatever the disconnection does.
      await this.#link.disconnect().catch(() => undefined)
      const restart = (await this.#wantsRestart(error)) && !stopping.aborted
      this.isOver = !restart
      events.emit('CRASH', { error, groupId, restart })
      this.#markStarted()
      if (!restart) break
      const retryTime = (error as { retryTime?: number }).retryTime ?? retryDelayMs(retry, 0)
      logger.error(`Restarting the consumer in ${retryTime}ms`, { groupId, retryTime })
      // Only a stop rejects the wait, and the loop's condition sees that.
      await sleep(systemClock, retryTime, stopping).catch(() => undefined)
    }
    this.#markStarted()
  }

  async #consume(): Promise<void> {
    const { config, events, logger, stopping } = this.#parts
    logger.info('Starting', { groupId: config.groupId })
    const member = new Member(this.#parts, () => this.#parts.seeks.size > 0 && this.wake())
    this.member = member
    try {
      if (!this.#link.isOpen) await this.#link.connect()
      const engine = await this.#link.use((client) => member.join(client, stopping))
      this.#runner = new Runner(this.#parts, member, engine)
      this.#markStarted()
      await this.#runner.run().finally(() => engine.close())
    } catch (error) {
      if (this.#runner !== null || !stopping.aborted) throw error
    } finally {
      this.member = null
      this.#runner = null
      events.emit('STOP', null)
    }
  }

  async #wantsRestart(error: Error): Promise<boolean> {
    const { retry, logger } = this.#parts
    if (!mayPass(error)) return false
    try {
      return retry.restartOnFailure ? Boolean(await retry.restartOnFailure(error)) : true
    } catch (thrown) {
      logger.error(`restartOnFailure failed, so the consumer restarts: ${messageOf(thrown)}`)
      return true
    }
  }
}
