// Starts an adapter's process, and carries messages to and from it.
import { type ChildProcess, fork, spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import * as v from 'valibot'
import { FROM_HOST, type FromHost, type ToHost } from './messages.ts'

/** A module in the suite's own Node host, or a command that speaks the protocol on its standard streams. */
export type Launch = { directory: string } & (
  | {
      hostPath: string
      /** A shipped adapter's name, or a module's URL. */
      source: string
      execPath: string
      execArgv: readonly string[]
    }
  | { command: string | readonly string[] }
)

export interface Started {
  child: ChildProcess
  send(message: ToHost): void
  /** Also ends whatever the process has started. */
  kill(): void
}

const SHOWN_CHARACTERS = 200
/** A group of its own can be killed and measured as a whole, and a terminal's Ctrl-C does not reach it. */
const OWN_GROUP = process.platform !== 'win32'

/** `onBadMessage` is told why a line of output is no message. */
export function start(
  launch: Launch,
  onMessage: (message: FromHost) => void,
  onBadMessage: (problem: string) => void,
): Started {
  const options = { cwd: launch.directory, detached: OWN_GROUP }
  if (!('command' in launch)) {
    // Node clients log to standard output, so the host has a channel of its own.
    const { hostPath, source, execPath, execArgv } = launch
    const child = fork(hostPath, [source], {
      ...options,
      execPath,
      execArgv: [...execArgv],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    child.on('message', onMessage)
    // A message to a dead process fails; its exit is what the case hears of.
    return { child, send: (message) => void child.send(message, () => {}), kill: () => killGroup(child) }
  }
  const [program = '', ...args] = [launch.command].flat()
  const child =
    typeof launch.command === 'string'
      ? spawn(program, { ...options, shell: true })
      : spawn(program, args, options)
  child.stdin.on('error', () => {})
  createInterface({ input: child.stdout }).on('line', (line) => {
    if (line.trim() === '') return
    const read = v.safeParse(v.pipe(v.string(), v.parseJson(), FROM_HOST), line)
    if (read.success) return onMessage(read.output)
    const field = v.getDotPath(read.issues[0])
    const problem = field === null ? 'is not a JSON object' : `has no valid "${field}"`
    onBadMessage(`a line of its standard output ${problem}: ${line.slice(0, SHOWN_CHARACTERS)}`)
  })
  return {
    child,
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    kill: () => killGroup(child),
  }
}

function killGroup(child: ChildProcess): void {
  if (!OWN_GROUP || child.pid === undefined) return void child.kill('SIGKILL')
  try {
    process.kill(-child.pid, 'SIGKILL')
  } catch {
    // Every process of the group has ended already.
  }
}
