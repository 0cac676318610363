// Fetch responses are read into memory that is used again. New memory costs a page fault for every 4 KiB, and V8
// frees what has waited in a buffer only with a full collection. No record is a view of this memory.

/** Smaller responses cost too little to keep. */
const LEAST_BYTES = 32 * 1024
/** A response is often a little more than a power of two. */
const HEADROOM = 1.125
/** How much more than four times their data the frames in use may take, before those that are mostly empty are given up. */
const MOST_SLACK_BYTES = 4 * 1024 * 1024

/** Data in a frame. */
export interface Tenant {
  readonly sizeBytes: number
  /** Copies the data to memory of its own. */
  moveOut(): void
}

export class FramePool {
  /** Those that are being filled or read. One whose response never comes is simply collected. */
  readonly #lent = new WeakSet<ArrayBufferLike>()
  readonly #tenants = new Map<ArrayBufferLike, Tenant[]>()
  readonly #spares: ArrayBufferLike[] = []
  #mostSpareBytes = 0

  readonly allocate = (size: number): Buffer => {
    if (size < LEAST_BYTES) return Buffer.allocUnsafe(size)
    // With few sizes, any spare of the right one fits. What is never written to takes no memory.
    const capacity = HEADROOM * 2 ** Math.ceil(Math.log2(size / HEADROOM))
    const index = this.#spares.findLastIndex(({ byteLength }) => byteLength === capacity)
    const [spare] = index < 0 ? [] : this.#spares.splice(index, 1)
    const memory = spare ?? Buffer.allocUnsafeSlow(capacity).buffer
    this.#lent.add(memory)
    return Buffer.from(memory, 0, size)
  }

  /** Keeps the frame that holds `data` from being used again. Returns the function that ends that. */
  hold({ buffer: memory }: Buffer, tenant: Tenant): () => void {
    if (!this.#lent.has(memory)) return () => undefined
    const tenants = this.#tenants.get(memory) ?? []
    this.#tenants.set(memory, tenants)
    tenants.push(tenant)
    return () => {
      const index = tenants.indexOf(tenant)
      if (index < 0) return
      tenants.splice(index, 1)
      if (tenants.length === 0) this.#takeBack(memory)
    }
  }

  /** Call it between responses. A paused partition's few bytes must not keep a whole frame. */
  tidy(mostSpareBytes: number): void {
    this.#mostSpareBytes = mostSpareBytes
    const frames = [...this.#tenants].map(([memory, tenants]) => ({
      memory,
      tenants,
      slackBytes: memory.byteLength - 4 * tenants.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0),
    }))
    if (frames.reduce((sum, { slackBytes }) => sum + Math.max(0, slackBytes), 0) > MOST_SLACK_BYTES) {
      for (const { memory, tenants } of frames.filter(({ slackBytes }) => slackBytes > 0)) {
        for (const tenant of tenants.splice(0)) tenant.moveOut()
        this.#takeBack(memory)
      }
    }
    this.#trim()
  }

  #takeBack(memory: ArrayBufferLike): void {
    this.#tenants.delete(memory)
    this.#lent.delete(memory)
    this.#spares.push(memory)
    this.#trim()
  }

  #trim(): void {
    let spareBytes = this.#spares.reduce((sum, { byteLength }) => sum + byteLength, 0)
    while (spareBytes > this.#mostSpareBytes)
      spareBytes -= (this.#spares.shift() as ArrayBufferLike).byteLength
  }
}
