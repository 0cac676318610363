// Starts a real PostgreSQL on loopback, with its files in a temporary folder.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import pg from 'pg'
import { freePort } from './kafka/ports.ts'
import { waitUntil } from './kafka/readiness.ts'
import { runWhenOrphaned } from './kafka/watchdog.ts'

const DEBIAN = '/usr/lib/postgresql'
const folders = [
  ...(process.env.PATH ?? '').split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : []),
]
const programs = folders.find((folder) => existsSync(join(folder, 'initdb')))

/** Why PostgreSQL cannot be started here, or null if it can. */
export const NO_POSTGRES: string | null = programs === undefined ? 'PostgreSQL is not installed' : null

export interface Postgres {
  readonly url: string
  /** Ends the server as a crash would. */
  stop(): Promise<void>
  start(): Promise<void>
  close(): Promise<void>
}

export async function startPostgres(): Promise<Postgres> {
  if (programs === undefined) throw new Error(NO_POSTGRES as string)
  const data = mkdtempSync(join(tmpdir(), 'tidemark-postgres-'))
  // It refuses to run as root.
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']))
  const user = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined
  if (user) chownSync(data, user.uid, user.gid)
  const options = { ...user, cwd: data, stdio: 'ignore' } as const
  execFileSync(
    join(programs, 'initdb'),
    ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
    options,
  )
  const port = await freePort()
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`
  let server: ChildProcess | undefined
  async function start(): Promise<void> {
    const words = ['-D', data, '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-N', '300']
    server = spawn(join(programs as string, 'postgres'), words, options)
    server.once('exit', runWhenOrphaned(['kill', '-QUIT', `${server.pid}`]))
    await waitUntil('PostgreSQL to take connections', async () => {
      const client = new pg.Client(url)
      return client.connect().then(
        () => client.end().then(() => true),
        () => false,
      )
    })
  }
  async function stop(): Promise<void> {
    const running = server
    server = undefined
    if (running?.kill('SIGQUIT')) await once(running, 'exit')
  }
  await start()
  return { url, start, stop, close: () => stop().then(() => rmSync(data, { recursive: true, force: true })) }
}
