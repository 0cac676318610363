// Makes an asynchronous serializer's result that of the value as it was when `send` was called.
//
// A serializer is called at once, with the caller's own object, so calls overlap and nothing is copied for one
// that answers at once. Two things can spoil a result that comes later, and both are noticed afterwards:
// - The caller changed the object meanwhile. The call is repeated with a snapshot.
// - The serializer wrote another call's result into the same memory before this one could be copied.
//   The calls that collided are repeated, one at a time.
import { isDeepStrictEqual } from 'node:util'
import { type Clock, copyBytes, isBytes, setDeadline, snapshot } from '@tidemark/shared'

type Call = (data: unknown) => unknown

interface Output {
  readonly start: number
  readonly end: number
  collided: boolean
}

export class AsyncSerializing {
  readonly #clock: Clock
  readonly #timeoutMs: number
  /** What serializers have returned in this turn of the event loop, by the memory that holds it. */
  #outputs = new Map<ArrayBufferLike, Output[]>()
  #endOfTurn: Promise<void> | undefined
  #running = 0
  #queued = 0
  #queue: Promise<unknown> = Promise.resolve()

  constructor(clock: Clock, timeoutMs: number) {
    this.#clock = clock
    this.#timeoutMs = timeoutMs
  }

  /** While this is true, a new call would collide with the repeated ones, and has to `enqueue`. */
  get takesTurns(): boolean {
    return this.#queued > 0
  }

  /** A result that came at once can overwrite one that is on its way. */
  sawOutput(bytes: unknown): void {
    if (this.#running > 0 && isBytes(bytes)) this.#note(bytes)
  }

  /** The result of `call(data)`, which has just returned `pending`. Its bytes are the producer's own. */
  follow(call: Call, data: unknown, pending: PromiseLike<unknown>): Promise<unknown> {
    const first = this.#collect(pending)
    first.catch(() => undefined)
    const before = snapshot(data)
    const again = (): Promise<unknown> => this.#collect(call(before))
    return first
      .then(
        (result) => (isDeepStrictEqual(data, before) ? result : again()),
        (error: unknown) => (isDeepStrictEqual(data, before) ? Promise.reject(error) : again()),
      )
      .then((result) => (result === COLLIDED ? this.#inTurn(again) : result))
  }

  enqueue(call: Call, data: unknown): Promise<unknown> {
    const before = snapshot(data)
    return this.#inTurn(() => this.#collect(call(isDeepStrictEqual(data, before) ? data : before)))
  }

  #inTurn(attempt: () => Promise<unknown>): Promise<unknown> {
    this.#queued++
    const turn = this.#queue.then(async () => {
      let result = await attempt()
      while (result === COLLIDED) result = await attempt()
      return result
    })
    this.#queue = this.#queue.then(() => this.#outlast(turn)).then(() => this.#queued--)
    return turn
  }

  /** A call that never ends holds up the others only until its own send has timed out. */
  #outlast(turn: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const deadline = setDeadline(this.#clock, this.#timeoutMs, resolve)
      deadline.unref()
      const end = (): void => {
        deadline.cancel()
        resolve()
      }
      turn.then(end, end)
    })
  }

  async #collect(pending: unknown): Promise<unknown> {
    this.#running++
    let bytes: unknown
    try {
      bytes = await pending
    } finally {
      this.#running--
    }
    if (!isBytes(bytes)) return bytes
    const copy = copyBytes(bytes)
    const output = this.#note(bytes)
    await this.#endOfTurn
    return output.collided ? COLLIDED : copy
  }

  #note({ buffer, byteOffset, length }: Uint8Array): Output {
    const output = { start: byteOffset, end: byteOffset + length, collided: false }
    if (this.#outputs.get(buffer)?.push(output) === undefined) this.#outputs.set(buffer, [output])
    this.#endOfTurn ??= new Promise((resolve) =>
      this.#clock.defer(() => {
        for (const outputs of this.#outputs.values()) markCollisions(outputs)
        this.#outputs = new Map()
        this.#endOfTurn = undefined
        resolve()
      }),
    )
    return output
  }
}

const COLLIDED = Symbol('collided')

function markCollisions(outputs: Output[]): void {
  let furthest: Output | undefined
  for (const output of outputs.sort((a, b) => a.start - b.start)) {
    if (furthest !== undefined && output.start < Math.min(output.end, furthest.end)) {
      output.collided = true
      furthest.collided = true
    }
    if (furthest === undefined || output.end > furthest.end) furthest = output
  }
}
