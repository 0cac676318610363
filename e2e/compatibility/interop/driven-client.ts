// The test's side of the line protocol in README.md.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { onTestFailed, onTestFinished } from 'vitest'

export type GroupProtocol = 'classic' | 'consumer'

export interface SeenRecord {
  partition: number
  offset: number
  key: string
  value: string
  /** The header `n`. kcat cannot give each record its own. */
  header: string | undefined
}

/** What `produce` writes for the numbers from `first` on. */
export function numbered(first: number, count: number): Omit<SeenRecord, 'partition' | 'offset'>[] {
  return Array.from({ length: count }, (_, index) => {
    const n = first + index
    return { key: `key-${n}`, value: `value-${n};`.repeat(20), header: String(n) }
  })
}

/** One client process. It does one job at a time, and ends with its test. */
export class DrivenClient {
  /** What the latest `join` has consumed. */
  records: SeenRecord[] = []
  assigned: number[] = []
  /** What `share` has been delivered, as `N#COUNT`. */
  readonly deliveries: string[] = []
  readonly #child
  #job = { resolve: () => {}, reject: (_error: Error) => {} }
  #membership = Promise.resolve()
  #failure: Error | undefined

  constructor([command, ...words]: readonly [string, ...string[]], brokers: readonly string[]) {
    const child = spawn(command, [...words, brokers.join(',')])
    this.#child = child
    let errors = ''
    child.stderr.on('data', (text) => {
      errors = (errors + text).slice(-4000)
    })
    child.on('error', (error) => {
      errors += error.message
    })
    // A program that has ended cannot read; its exit is the failure that gets reported.
    child.stdin.on('error', () => {})
    createInterface({ input: child.stdout }).on('line', (line) => this.#read(line))
    const closed = new Promise<void>((resolve) => {
      child.once('close', (code) => {
        this.#failure = new Error(`${command} ended with code ${code}\n${errors}`)
        this.#job.reject(this.#failure)
        resolve()
      })
    })
    onTestFailed(() => {
      if (errors) console.error(`Standard error of ${command}:\n${errors}`)
    })
    onTestFinished(() => {
      child.kill()
      return closed
    })
  }

  /** Sends one command and waits for its `done`. */
  run(...words: (string | number)[]): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure)
    this.#child.stdin.write(`${words.join(' ')}\n`)
    return new Promise((resolve, reject) => {
      this.#job = { resolve, reject }
    })
  }

  /** Starts to consume in a group, until `leave`. Only Java takes an `assignor`, a class name. */
  join(topic: string, group: string, protocol: GroupProtocol = 'classic', assignor?: string): void {
    this.records = []
    this.assigned = []
    this.#membership = this.run('join', topic, group, protocol, ...(assignor ? [assignor] : []))
    // `leave` reports the failure.
    this.#membership.catch(() => {})
  }

  /** Starts to consume in a share group, until `leave`. */
  share(topic: string, group: string): void {
    this.#membership = this.run('share', topic, group)
    this.#membership.catch(() => {})
  }

  async leave(): Promise<void> {
    this.#child.stdin.write('leave\n')
    await this.#membership
    this.assigned = []
  }

  #read(line: string): void {
    const [kind, ...words] = line.trim().split(' ')
    if (kind === 'done') this.#job.resolve()
    if (kind === 'assigned') this.assigned = words.map(Number)
    if (kind === 'delivery') this.deliveries.push(words.join('#'))
    if (kind === 'record') {
      const [partition, offset, key = '', value = '', header] = words
      this.records.push({ partition: Number(partition), offset: Number(offset), key, value, header })
    }
  }
}
