import { fstatSync } from 'node:fs'
import { run } from './program.ts'
import { Interruption } from './terminal/exit-status.ts'

/** npx and pnpm pass on a Ctrl-C that the terminal has already delivered, so one press can arrive twice. */
const ECHO_MS = 1000

/** Runs the `tidemark` command as this process, with its streams, signals and exit status. */
export async function main(args: readonly string[] = process.argv.slice(2)): Promise<void> {
  const stop = new AbortController()
  let signalledAt: number | undefined
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      const interruption = new Interruption(name)
      // The first signal lets the command clean up; a second one does not wait for that.
      signalledAt ??= performance.now()
      if (performance.now() - signalledAt > ECHO_MS) process.exit(interruption.status)
      stop.abort(interruption)
    })
  }
  process.exitCode = await run(args, {
    stdin: () => ({ chunks: process.stdin, isFile: fstatSync(0).isFile(), isTTY: process.stdin.isTTY }),
    stdout: process.stdout,
    stderr: process.stderr,
    env: process.env,
    signal: stop.signal,
  })
}
