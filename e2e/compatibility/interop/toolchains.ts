// Installs each client, as on a new machine. Every step is quick once it has been done.
import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { CACHE, type Command, node24, run } from '../../support/toolchains.ts'

const PROGRAMS = fileURLToPath(new URL('./programs', import.meta.url))

export function nodeProgram(name: string): Command {
  return [process.execPath, join(PROGRAMS, name)]
}

export async function installKcat(): Promise<void> {
  const asRoot = (command: Command): Command =>
    process.getuid?.() === 0 ? command : ['sudo', '-n', ...command]
  await run(['kcat', '-V']).catch(async () => {
    await run(asRoot(['apt-get', 'update']))
    await run(asRoot(['apt-get', 'install', '-y', 'kcat']))
  })
}

/** An interpreter that has the Python clients. */
export async function installPython(): Promise<string> {
  const python = join(CACHE, 'python/bin/python')
  if (!existsSync(join(CACHE, 'python/bin/pip'))) await run(['python3', '-m', 'venv', 'python'])
  await run([python, '-m', 'pip', 'install', '-q', '-r', join(PROGRAMS, 'requirements.txt')])
  return python
}

export async function pythonProgram(name: string): Promise<Command> {
  return [await installPython(), '-B', join(PROGRAMS, name)]
}

export async function franzGoProgram(): Promise<Command> {
  const binary = join(CACHE, 'franz-go')
  await run(['go', 'build', '-buildvcs=false', '-o', binary, '.'], join(PROGRAMS, 'franz-go'))
  return [binary]
}

/** The program runs from a copy, so that its dependencies stay out of the workspace. */
export async function platformaticProgram(): Promise<Command> {
  const directory = join(CACHE, 'platformatic')
  await cp(join(PROGRAMS, 'platformatic'), directory, { recursive: true })
  await cp(join(PROGRAMS, 'commands.mjs'), join(CACHE, 'commands.mjs'))
  await run(['npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'], directory)
  return [await node24(), join(directory, 'client.mjs')]
}
