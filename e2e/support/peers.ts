// Installs the other Node clients into .cache, outside the workspace, for benchmarks and conformance results.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { ROOT } from './toolchains.ts'

const CACHE = join(ROOT, '.cache/bench')
export const PEERS_FOLDER: string = join(CACHE, 'peers')

export const PEER_PACKAGES = {
  platformatic: { name: '@platformatic/kafka', version: '2.15.0' },
  confluent: { name: '@confluentinc/kafka-javascript', version: '1.11.1' },
} as const
export const LIBRDKAFKA_VERSION = '2.14.1'

function run(command: string, words: string[], cwd: string, env: NodeJS.ProcessEnv = {}): void {
  try {
    execFileSync(command, words, { cwd, env: { ...process.env, ...env }, stdio: 'pipe', maxBuffer: 2 ** 26 })
  } catch (cause) {
    const output = String((cause as { stderr?: Buffer }).stderr ?? (cause as Error).message).slice(-2000)
    throw new Error(
      `\`${command} ${words.join(' ')}\` failed. docs/performance.md lists what is needed.\n${output}`,
    )
  }
}

function folderOf(peer: keyof typeof PEER_PACKAGES): string {
  return join(PEERS_FOLDER, 'node_modules', PEER_PACKAGES[peer].name)
}

export function installedVersion(folder: string): string | null {
  const manifest = join(folder, 'package.json')
  return existsSync(manifest)
    ? (JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version
    : null
}

export function installPeer(peer: keyof typeof PEER_PACKAGES, node: string): void {
  const { name, version } = PEER_PACKAGES[peer]
  if (installedVersion(folderOf(peer)) !== version) {
    console.error(`Installing ${name} ${version} into .cache/bench`)
    mkdirSync(PEERS_FOLDER, { recursive: true })
    const manifest = join(PEERS_FOLDER, 'package.json')
    if (!existsSync(manifest)) writeFileSync(manifest, '{ "private": true }\n')
    run(
      'npm',
      ['install', '-E', '--ignore-scripts', '--no-audit', '--no-fund', `${name}@${version}`],
      PEERS_FOLDER,
    )
  }
  if (peer === 'confluent') compileConfluent(node)
}

/** Its own install script downloads a binary from GitHub. This needs only npm, conda-forge and a compiler. */
function compileConfluent(node: string): void {
  const folder = folderOf('confluent')
  const addon = join(folder, 'build/Release/confluent-kafka-javascript.node')
  if (spawnSync(node, ['-e', 'require(process.argv[1])', addon]).status === 0) return
  console.error(`Compiling ${PEER_PACKAGES.confluent.name} against librdkafka ${LIBRDKAFKA_VERSION}`)
  const librdkafka = join(CACHE, 'librdkafka')
  if (!existsSync(join(librdkafka, 'include/librdkafka')))
    run(
      'micromamba',
      ['create', '-y', '-p', librdkafka, '-c', 'conda-forge', `librdkafka=${LIBRDKAFKA_VERSION}`],
      CACHE,
    )
  const prefix = dirname(dirname(node))
  const gyp = join(prefix, 'lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js')
  run(node, [gyp, 'rebuild'], folder, {
    // Not a flag, which a `nodedir` in the user's npm settings would override.
    npm_config_nodedir: prefix,
    PATH: `${dirname(node)}${delimiter}${process.env.PATH}`,
    CKJS_LINKING: 'dynamic',
    BUILD_LIBRDKAFKA: '0',
    CXXFLAGS: `-idirafter ${prefix}/include -I${librdkafka}/include/librdkafka`,
    LDFLAGS: `-L${librdkafka}/lib -Wl,-rpath,${librdkafka}/lib`,
  })
}
