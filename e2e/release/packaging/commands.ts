import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'

export const repository: string = fileURLToPath(new URL('../../..', import.meta.url))

/** Runs a command as a user would, free of what pnpm and Vitest put in the environment. Gives all it printed. */
export function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const inherited = /^(p?npm_(?!config_registry)|vitest|node_path$)/i
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)))
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, env: { ...env, NO_COLOR: '1' } }, (error, stdout, stderr) => {
      if (error === null) resolve(stdout + stderr)
      else reject(new Error(`${command} ${args.join(' ')} failed:\n${stdout}${stderr}`))
    })
  })
}
