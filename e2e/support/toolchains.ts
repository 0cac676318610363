// Runs the tools that install other languages' clients, and a newer Node. Each is quick once it has been done.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

export type Command = [string, ...string[]]

export const ROOT: string = fileURLToPath(new URL('../..', import.meta.url))
export const CACHE: string = join(ROOT, '.cache/interop')

export async function run([command, ...words]: Command, cwd = CACHE): Promise<void> {
  await mkdir(CACHE, { recursive: true })
  try {
    await promisify(execFile)(command, words, { cwd, maxBuffer: 64 * 2 ** 20 })
  } catch (cause) {
    throw new Error(
      `\`${command} ${words.join(' ')}\` failed. e2e/compatibility/interop/README.md lists what is needed.`,
      {
        cause,
      },
    )
  }
}

export async function node24(): Promise<string> {
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath
  const prefix = join(CACHE, 'node')
  const node = join(prefix, 'bin/node')
  if (!existsSync(node))
    await run(['micromamba', 'create', '-y', '-p', prefix, '-c', 'conda-forge', 'nodejs=24'])
  return node
}
