import { KafkaError } from '../errors/kafka-error.ts'

/** How the usual wrong peers begin, so that a wrong port gets a message that names the cause. */
const OTHER_PROTOCOLS = {
  HTTP: 'HTTP',
  'GET ': 'HTTP',
  POST: 'HTTP',
  'SSH-': 'SSH',
  '\x15\x03': 'TLS',
  '\x16\x03': 'TLS',
}

/** Cuts a byte stream into size-prefixed frames. */
export class FrameAssembler {
  readonly #maxFrameBytes: number
  readonly #onFrame: (frame: Buffer) => void
  readonly #allocate: (size: number) => Buffer
  readonly #size = Buffer.alloc(4)
  /** What is being filled: the size, or the frame that it announced. */
  #target: Buffer = this.#size
  #filled = 0

  constructor(
    maxFrameBytes: number,
    onFrame: (frame: Buffer) => void,
    allocate: (size: number) => Buffer = Buffer.allocUnsafe,
  ) {
    this.#allocate = allocate
    this.#maxFrameBytes = maxFrameBytes
    this.#onFrame = onFrame
  }

  /** The bytes that the current frame still lacks; 0 between frames. */
  get missingBytes(): number {
    return this.#target === this.#size ? 0 : this.#target.length - this.#filled
  }

  /** The unfilled part of the current frame, for a socket to read into. Report the read with `advance`. */
  vacancy(): Buffer {
    return this.#target.subarray(this.#filled)
  }

  /** Copies `chunk` up to `end` into frames. Returns an error for a size that is out of bounds. */
  push(chunk: Buffer, end: number = chunk.length): KafkaError | null {
    for (let at = 0; at < end; ) {
      const copied = chunk.copy(this.#target, this.#filled, at, end)
      at += copied
      const error = this.advance(copied)
      if (error !== null) return error
    }
    return null
  }

  advance(byteCount: number): KafkaError | null {
    this.#filled += byteCount
    if (this.#filled < this.#target.length) return null
    const complete = this.#target
    this.#filled = 0
    this.#target = this.#size
    if (complete !== this.#size) {
      this.#onFrame(complete)
      return null
    }
    const size = complete.readInt32BE()
    if (size < 0 || size > this.#maxFrameBytes) return this.#refusal(size)
    this.#target = this.#allocate(size)
    return this.advance(0)
  }

  #refusal(size: number): KafkaError {
    const start = this.#size.toString('latin1')
    const protocol = Object.entries(OTHER_PROTOCOLS).find(([opening]) => start.startsWith(opening))?.[1]
    if (protocol !== undefined) {
      return new KafkaError('MALFORMED_MESSAGE', `The peer speaks ${protocol}, not Kafka's plain protocol`)
    }
    return new KafkaError(
      'LIMIT_EXCEEDED',
      `The peer announced a frame of ${size} bytes, and the limit is ${this.#maxFrameBytes}; it may not speak Kafka's protocol`,
    )
  }
}
