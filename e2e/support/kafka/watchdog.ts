import { spawn } from 'node:child_process'
import type { Socket } from 'node:net'

/**
 * Runs a command once this process has ended, however it ended, unless the returned function is called first.
 * A shell in its own session blocks on a pipe from us, which the kernel closes even after SIGKILL.
 */
export function runWhenOrphaned(command: string[]): () => void {
  const shell = spawn('sh', ['-c', 'read -r _ || "$@"', 'watchdog', ...command], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  shell.unref()
  ;(shell.stdin as Socket).unref()
  return () => void shell.kill('SIGKILL')
}
