import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { connect } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { KAFKA_3_VERSION } from './kafka/jars.ts'
import { type JavaProcess, spawnJava } from './kafka/java.ts'
import { freePort } from './kafka/ports.ts'

export interface ZooKeeperServer {
  readonly port: number
  /** Kills the server, keeping its data. */
  kill(): Promise<void>
  start(): Promise<void>
  close(): Promise<void>
}

/** Starts, on loopback, the Apache ZooKeeper that a Kafka release depends on. */
export async function startZooKeeper(version: string = KAFKA_3_VERSION): Promise<ZooKeeperServer> {
  const folder = await mkdtemp(join(tmpdir(), 'tidemark-zookeeper-'))
  const port = await freePort()
  const config = join(folder, 'zoo.cfg')
  const settings = [
    `dataDir=${folder}`,
    `clientPort=${port}`,
    'clientPortAddress=127.0.0.1',
    'admin.enableServer=false',
  ]
  await writeFile(config, [...settings, 'preAllocSize=1024', 'maxClientCnxns=0'].join('\n'))
  let java: JavaProcess | undefined
  const server: ZooKeeperServer = {
    port,
    kill: async () => void (await java?.stop('SIGKILL')),
    async start() {
      java = await spawnJava('org.apache.zookeeper.server.ZooKeeperServerMain', [config], { version })
      while (!(await isServing(port))) {
        const ended = await Promise.race([java.exited, pause(100)])
        if (ended) throw new Error(`ZooKeeper ended with code ${ended.code}\n${ended.stderr}`)
      }
    },
    async close() {
      await server.kill()
      await rm(folder, { recursive: true, force: true })
    },
  }
  await server.start()
  return server
}

function isServing(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    let status = ''
    const socket = connect(port, '127.0.0.1', () => socket.write('srvr'))
    socket.setTimeout(2000, () => socket.destroy())
    socket.on('data', (chunk) => {
      status += chunk
    })
    socket.on('error', () => undefined).on('close', () => resolve(status.includes('Mode: standalone')))
  })
}
