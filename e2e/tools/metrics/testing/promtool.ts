import { spawnSync } from 'node:child_process'
import { describeUnless } from '../../../support/describe-unless.ts'

/** Runs Prometheus's own checker. */
export function promtool(words: string[], input = ''): { status: number | null; output: string } {
  const { status, stdout, stderr } = spawnSync('promtool', words, { input, encoding: 'utf8' })
  return { status, output: `${stdout}${stderr}`.trim() }
}

export function describeWithPromtool(name: string, body: () => void): void {
  describeUnless(promtool(['--version']).status === 0 ? null : 'no promtool on the PATH', name, body)
}
