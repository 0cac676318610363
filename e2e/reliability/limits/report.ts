// The side of a capped program.
import { readFileSync } from 'node:fs'

export const MIB = 1024 * 1024

export function report(message: object): void {
  console.log(JSON.stringify(message))
}

/** The most memory that this process has had resident, native allocations included. */
export function peakRssMib(): number {
  // Linux starts a child's maxRSS at the size of its parent.
  const own = process.platform === 'linux' && /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))
  return Math.round((own ? Number(own[1]) : process.resourceUsage().maxRSS) / 1024)
}

/** The heap and the buffers that are still reachable. */
export async function liveMib(): Promise<number> {
  // A buffer's memory is released after the collection that finds it dead.
  for (let pass = 0; pass < 2; pass++) {
    globalThis.gc?.()
    await new Promise(setImmediate)
  }
  const { heapUsed, external } = process.memoryUsage()
  return Number(((heapUsed + external) / MIB).toFixed(1))
}
