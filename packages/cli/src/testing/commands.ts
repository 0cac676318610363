// Runs the command in this process, or as a child for what only a process has: signals, pipes and a status.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough, Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { fileURLToPath } from 'node:url'
import { type MockCluster, type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { onTestFinished } from 'vitest'
import { temporaryFolder } from '../../../shared/src/testing/temporary-folder.ts'
import { run } from '../program.ts'
import { Interruption } from '../terminal/exit-status.ts'

export interface Outcome {
  status: number | null
  stdout: string
  stderr: string
}

export interface Running {
  done: Promise<Outcome>
  /** Resolves with the first match in standard output, or with `'stderr'` in standard error. */
  waitFor(pattern: RegExp, stream?: 'stdout' | 'stderr'): Promise<RegExpExecArray>
  interrupt(): void
}

export interface RunOptions {
  env?: Record<string, string>
  /** Text or bytes are a redirected file; a stream is a pipe. */
  stdin?: string | Buffer | Readable
  tty?: boolean
}

/** A string is split at its spaces. */
type Args = string | readonly string[]

const split = (args: Args): readonly string[] =>
  typeof args === 'string' ? args.split(' ').filter(Boolean) : args

function observe(
  streams: Record<'stdout' | 'stderr', Readable>,
  status: Promise<number | null>,
  interrupt: () => void,
): Running {
  const seen = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) {
    streams[name].setEncoding('utf8').on('data', (text) => {
      seen[name] += text
    })
  }
  const done = status.then((code) => ({ status: code, ...seen }))
  return {
    done,
    interrupt,
    waitFor: (pattern, name = 'stdout') =>
      new Promise((resolve, reject) => {
        const check = (): void => {
          const match = pattern.exec(seen[name])
          if (match) resolve(match)
        }
        check()
        streams[name].on('data', check)
        done.then((outcome) => reject(new Error(`It ended without ${pattern}: ${JSON.stringify(outcome)}`)))
      }),
  }
}

export function launch(args: Args, { env = {}, stdin = '', tty = false }: RunOptions = {}): Running {
  const [stdout, stderr] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: tty })) as [
    PassThrough & { isTTY: boolean },
    PassThrough,
  ]
  const input =
    stdin instanceof Readable
      ? { chunks: stdin, isFile: false }
      : { chunks: Readable.from([Buffer.from(stdin)]), isFile: true }
  const stop = new AbortController()
  const status = run(split(args), { stdin: () => input, stdout, stderr, env, signal: stop.signal }).finally(
    () => Promise.all([finished(stdout.end()), finished(stderr.end())]),
  )
  const running = observe({ stdout, stderr }, status, () => stop.abort(new Interruption('SIGINT')))
  onTestFinished(async () => {
    running.interrupt()
    await running.done
  })
  return running
}

export function tidemark(args: Args, options?: RunOptions): Promise<Outcome> {
  return launch(args, options).done
}

export function spawnTidemark(args: Args): Running & { child: ChildProcessWithoutNullStreams } {
  const entry = fileURLToPath(new URL('entry.ts', import.meta.url))
  const cwd = fileURLToPath(new URL('../../../..', import.meta.url))
  const child = spawn(process.execPath, ['--import', 'tsx', entry, ...split(args)], {
    cwd,
    env: { PATH: process.env.PATH },
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const status = new Promise<number | null>((resolve) => child.on('close', resolve))
  return { ...observe(child, status, () => child.kill('SIGINT')), child }
}

/** A mock for one test, and the command with TIDEMARK_BROKERS set to it. */
export async function withMock(
  options: MockClusterOptions = {},
): Promise<{ cluster: MockCluster; env: Record<string, string>; cli: typeof tidemark }> {
  const cluster = await startMockCluster({ logger: silentLogger, ...options })
  onTestFinished(() => cluster.close())
  const env = { TIDEMARK_BROKERS: cluster.brokers.join(',') }
  return { cluster, env, cli: (args, more) => tidemark(args, { ...more, env: { ...env, ...more?.env } }) }
}

/** A path in a folder that is removed after the test. With `content`, the file exists. */
export function scratch(name: string, content?: string | Buffer): string {
  const folder = temporaryFolder()
  if (content !== undefined) writeFileSync(join(folder, name), content)
  return join(folder, name)
}

/** `count` records for a partition, whose values are their numbers. */
export function numbered(
  count: number,
  partition = 0,
): { partition: number; value: string; timestampMs: number }[] {
  return Array.from({ length: count }, (_, n) => ({
    partition,
    value: String(n),
    timestampMs: Date.UTC(2025, 0, 1 + n),
  }))
}
