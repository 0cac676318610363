import { type Client, type Consumer, KafkaError } from '@tidemark/client'
import { messageOf } from '@tidemark/shared'
import type { Dice } from '../dice.ts'
import { SimulatedProcess } from './process.ts'
import { connect, type World } from './world.ts'

/** One run of a program. */
export interface Instance {
  readonly world: World
  /** The service's name, which outlives its processes. */
  readonly service: string
  readonly process: SimulatedProcess
  readonly client: Client
  readonly dice: Dice
  /** Aborts when the program is asked to finish. */
  readonly stop: AbortController
  /** What the faults may ask of a consuming program, once it has started. */
  controls: { consumer: Pick<Consumer, 'assignment' | 'pause' | 'resume'>; seek(): void } | null
  /** Ends the process at once, as a fatal signal would. */
  crash(): void
}

/** Resolves when the program has finished. The service closes its client. */
export type Program = (instance: Instance) => Promise<void>

/** Besides those that say they are retriable, these may end a program that a supervisor restarts. */
const EXPECTED_ENDS = new Set([
  'HANDLER_FAILED',
  'PRODUCER_FENCED',
  'FENCED_INSTANCE_ID',
  'UNRELEASED_INSTANCE_ID',
])
const RESTART_MS = 300

/** Runs a program as a supervisor does: in one process at a time, and again after it fails. */
export class Service {
  readonly name: string
  instance: Instance | null = null
  starts = 0
  readonly #world: World
  readonly #program: Program
  #wanted = false

  constructor(world: World, name: string, program: Program) {
    this.#world = world
    this.name = name
    this.#program = program
  }

  start(): void {
    this.#wanted = true
    if (this.instance !== null) return
    const world = this.#world
    const dice = world.dice.fork()
    const process = new SimulatedProcess(`${this.name}.${++this.starts}`, world.runtime, dice.fork().random)
    const client = connect(world, process)
    const stop = new AbortController()
    const crash = (): void => void (process.alive && this.kill(0))
    this.instance = { world, service: this.name, process, client, dice, stop, controls: null, crash }
    world.history.note(process.name, 'starts')
    void this.#run(this.instance)
  }

  stop(): void {
    this.#wanted = false
    const { instance } = this
    instance?.process.interrupt(() => instance.stop.abort())
  }

  kill(closeAfterMs: number): void {
    this.instance?.process.kill(closeAfterMs)
    this.#restartLater()
  }

  async #run(instance: Instance): Promise<void> {
    const { history } = this.#world
    const { process, client, stop } = instance
    try {
      await this.#program(instance)
    } catch (error) {
      const expected =
        error instanceof KafkaError &&
        (error.retriable ||
          EXPECTED_ENDS.has(error.code) ||
          (error.code === 'UNKNOWN_TOPIC_OR_PARTITION' && history.counts.has('fault topic deletion')) ||
          (error.code === 'ABORTED' && stop.signal.aborted))
      history.note(process.name, `fails: ${messageOf(error)}`)
      if (!expected) history.surprises.push(`${process.name} failed: ${messageOf(error)}`)
    }
    instance.controls = null
    await client.close()
    await process.sleep(5)
    const { timers, channels } = process
    if (timers.size + channels.size > 0)
      history.leaks.push(`${process.name} closed with ${timers.size} timers and ${channels.size} connections`)
    history.note(process.name, 'exits')
    process.kill(0)
    this.#restartLater()
  }

  #restartLater(): void {
    this.instance = null
    this.#world.runtime.clock.setTimer(RESTART_MS, () => this.#wanted && this.start())
  }
}
