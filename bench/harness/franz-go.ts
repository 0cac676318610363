import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { ROOT, run } from '../../e2e/support/toolchains.ts'
import type { Sample } from '../programs/meter.ts'
import type { Job } from '../programs/worker.ts'
import { bufferWorkload, Tally, textsOf } from '../programs/workload.ts'
import { CACHE } from './toolchain.ts'
import { REPLY_TIMEOUT_MS, type Runner } from './worker-process.ts'

export const FRANZ_GO_SOURCE: string = join(ROOT, 'bench/programs/franz-go')
const BINARY = join(CACHE, 'franz-go')

export function buildFranzGo(): Promise<void> {
  return run(['go', 'build', '-buildvcs=false', '-o', BINARY, '.'], FRANZ_GO_SOURCE)
}

/** Runs each job in a new process. */
export const franzGo: Runner = {
  async run(job: Job): Promise<Sample> {
    if (job.kind !== 'produce' && job.kind !== 'consume') throw new Error(`franz-go has no job ${job.kind}`)
    const running = promisify(execFile)(BINARY, { timeout: REPLY_TIMEOUT_MS })
    running.child.stdin?.end(JSON.stringify({ ...job, ...textsOf(job.valueBytes), groupId: randomUUID() }))
    const { count, checksum, ...sample } = JSON.parse((await running).stdout) as Sample & Partial<Tally>
    if (job.kind === 'consume')
      Object.assign(new Tally(), { count, checksum }).verify(bufferWorkload(job.valueBytes), job.count)
    return sample
  },
  close: async () => undefined,
}
