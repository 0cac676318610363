// What an adapter's processes use, read from Linux's /proc. It covers every thread and child, in any language.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

export interface Usage {
  residentBytes: number
  /** How often a thread has gone to sleep, and so was woken. */
  wakeUps: number
  processorMs: number
}

/** /proc counts time in hundredths of a second on every architecture. */
const TICK_MS = 10

export function usageOf(processGroup: number): Usage {
  const usage = { residentBytes: 0, wakeUps: 0, processorMs: 0 }
  for (const { pid, stat } of processesIn(processGroup)) {
    usage.processorMs += (Number(stat[11]) + Number(stat[12])) * TICK_MS
    usage.residentBytes += field(`/proc/${pid}/status`, 'VmRSS') * 1024
    for (const thread of list(`/proc/${pid}/task`))
      usage.wakeUps += field(`/proc/${pid}/task/${thread}/status`, 'voluntary_ctxt_switches')
  }
  return usage
}

/** Whether one of the processes is connected to one of the ports. If none is, the client runs somewhere else. */
export function isConnected(processGroup: number, ports: readonly number[]): boolean {
  const sockets = new Set<string>()
  for (const line of ['tcp', 'tcp6'].flatMap((table) => read(`/proc/net/${table}`).split('\n'))) {
    const columns = line.trim().split(/\s+/)
    const remotePort = Number.parseInt(columns[2]?.split(':')[1] ?? '', 16)
    if (ports.includes(remotePort)) sockets.add(`socket:[${columns[9]}]`)
  }
  return processesIn(processGroup).some(({ pid }) =>
    list(`/proc/${pid}/fd`).some((fd) =>
      sockets.has(unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`), '')),
    ),
  )
}

/** `stat` has the fields that follow the command's name. */
function processesIn(processGroup: number): { pid: string; stat: string[] }[] {
  return list('/proc')
    .filter((name) => Number(name) >= 1)
    .map((pid) => ({
      pid,
      stat: read(`/proc/${pid}/stat`)
        .replace(/^.*\) /s, '')
        .split(' '),
    }))
    .filter(({ stat }) => Number(stat[2]) === processGroup)
}

function field(path: string, name: string): number {
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(read(path))?.[1] ?? 0)
}

function read(path: string): string {
  return unlessGone(() => readFileSync(path, 'latin1'), '')
}

function list(path: string): string[] {
  return unlessGone(() => readdirSync(path), [])
}

/** A process, a thread or a socket can end between two reads. */
function unlessGone<T>(get: () => T, nothing: T): T {
  try {
    return get()
  } catch {
    return nothing
  }
}
