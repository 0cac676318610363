const LARGE_BYTES = 1024 * 1024
/** The largest block from which glibc learns is 32 MiB. */
const EXAMPLE_BYTES = 30 * 1024 * 1024

let taught = false

/**
 * New memory for a frame. V8 frees frames tens of megabytes at a time, and glibc returns so much to the system, which
 * then costs a page fault for every 4 KiB of the next frames. But glibc keeps twice the size of the largest block
 * that it has seen freed. So with the first large frame it is given one, which is never touched and so takes no memory.
 */
export function allocateFrame(size: number): Buffer {
  if (size >= LARGE_BYTES && !taught) {
    taught = true
    if (process.platform === 'linux') Buffer.allocUnsafeSlow(EXAMPLE_BYTES)
  }
  return Buffer.allocUnsafe(size)
}
