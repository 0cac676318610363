import { readFile, readlink } from 'node:fs/promises'
import { hostname } from 'node:os'
import { systemErrorCode } from '@tidemark/shared'

/** Enough about a process for another one to find out whether it still runs. */
export interface ProcessIdentity {
  host: string
  pid: number
  /** Where `pid` has its meaning: on Linux one boot and one pid namespace, elsewhere the host. */
  scope: string
  /** On Linux, when it started, which tells it from a later process with its pid. */
  started: string | null
}

export async function ownIdentity(): Promise<ProcessIdentity> {
  const host = hostname()
  try {
    const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8')
    const scope = `${boot.trim()} ${await readlink('/proc/self/ns/pid')}`
    // A /proc that was mounted for another pid namespace describes other processes.
    const isOurs = (await readlink('/proc/self')) === String(process.pid)
    return { host, pid: process.pid, scope, started: isOurs ? (await statusOf(process.pid)).started : null }
  } catch {
    return { host, pid: process.pid, scope: host, started: null }
  }
}

/** Answers `unknown` for a process on another machine or in another container. */
export async function livenessOf(
  other: ProcessIdentity,
  own: ProcessIdentity,
): Promise<'alive' | 'dead' | 'unknown'> {
  if (other.scope !== own.scope || !Number.isSafeInteger(other.pid) || other.pid <= 0) return 'unknown'
  try {
    // Signal 0 is not delivered; it only asks whether the pid exists.
    process.kill(other.pid, 0)
  } catch (error) {
    if (systemErrorCode(error) === 'ESRCH') return 'dead'
  }
  const status = other.started && own.started ? await statusOf(other.pid).catch(() => null) : null
  if (status === null) return 'unknown'
  // A killed process stays a zombie until its parent waits for it.
  return status.started === other.started && !/[ZX]/.test(status.state) ? 'alive' : 'dead'
}

async function statusOf(pid: number): Promise<{ state: string; started: string | null }> {
  const line = await readFile(`/proc/${pid}/stat`, 'utf8')
  // The second field is the program's name in brackets, and may hold spaces and brackets itself.
  const fields = line.slice(line.lastIndexOf(')') + 2).split(' ')
  return { state: fields[0] ?? '', started: fields[19] ?? null }
}
