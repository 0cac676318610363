// Each bundle is written to a folder of its own, and runs there with no node_modules in reach.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { basename, dirname, join } from 'node:path'
import { startMockCluster } from '@tidemark/mock-broker'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { run } from './commands.ts'
import { expectService, expectServiceCommand } from './expect-service.ts'
import { newFolder, newProject, tarball } from './new-project.ts'

const MAX_PRODUCER_BYTES = 400_000
const TOOLS = ['esbuild@0.28', 'webpack@5', 'webpack-cli@6', 'next@16', 'react@19', 'react-dom@19']

let project: string
beforeAll(async () => {
  const libraries = [tarball('tidemark'), tarball('kafkajs-drop-in'), 'avsc@5']
  // A shallow install keeps what the bundlers depend on, such as ajv, out of the program's reach.
  project = await newProject([...libraries, ...TOOLS, '--install-strategy=shallow'])
})
const npx = (...args) => run(project, 'npx', '--no', '--', ...args)

const esbuild = (format) => (entry, file) =>
  npx('esbuild', entry, '--bundle', '--minify', '--platform=node', `--format=${format}`, `--outfile=${file}`)

function webpack(entry, file) {
  // Its minifier takes many seconds on a large bundle.
  const minify = entry === 'producer-only.mjs' ? [] : ['--no-optimization-minimize']
  const output = ['--output-path', dirname(file), '--output-filename', basename(file)]
  return npx('webpack', `./${entry}`, '--mode=production', '--target=node20', ...output, ...minify)
}

/** Until the test ends, as on a machine that did not make the build. A bundler may write the project's path into it. */
function hideProject() {
  renameSync(project, `${project}-hidden`)
  onTestFinished(() => renameSync(`${project}-hidden`, project))
}

describe.each([
  { bundler: 'esbuild, as CommonJS', build: esbuild('cjs'), main: 'main.cjs' },
  { bundler: 'esbuild, as an ES module', build: esbuild('esm'), main: 'main.mjs' },
  { bundler: 'webpack', build: webpack, main: 'main.cjs' },
])('bundled by $bundler', ({ build, main }) => {
  async function bundle(entry) {
    const folder = newFolder()
    await build(entry, join(folder, main))
    hideProject()
    const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
    return { folder, bytes }
  }

  test('a service reads and writes every codec, and names a missing library', async ({ annotate }) => {
    const { folder, bytes } = await bundle('service-main.mjs')
    await annotate(`${bytes} bytes`)
    await expectServiceCommand(folder, process.execPath, main)
  })

  test('a producer writes every codec, and leaves out the rest of the client', async ({ annotate }) => {
    const { folder, bytes } = await bundle('producer-only.mjs')
    await annotate(`${bytes} bytes`)
    await using cluster = await startMockCluster({ topics: { orders: 1 } })
    expect(await run(folder, process.execPath, main, cluster.brokers.join())).toBe('')
    expect(cluster.records('orders').map(({ value }) => String(value))).toEqual([
      'gzip',
      'snappy',
      'lz4',
      'zstd',
    ])
    expect(
      readFileSync(join(folder, main), 'utf8').match(/"(JoinGroup|CreateTopics|EndTxn)"|undici/g),
    ).toBeNull()
    expect(bytes).toBeLessThan(MAX_PRODUCER_BYTES)

    // The native codecs take over once they are installed beside the bundle.
    symlinkSync(`${project}-hidden/node_modules/tidemark/node_modules`, join(folder, 'node_modules'))
    const listAddOns =
      "process.on('exit', () => console.log(process.report.getReport().sharedObjects.join(' ')))"
    const preload = ['--import', `data:text/javascript,${listAddOns}`]
    const loaded = await run(folder, process.execPath, ...preload, main, cluster.brokers.join())
    expect(loaded).toMatch(/snappy\S*\.node/)
    expect(loaded).toMatch(/lz4\S*\.node/)
  })

  test('the drop-in reads and writes every codec', async ({ annotate }) => {
    const { folder, bytes } = await bundle('drop-in.mjs')
    await annotate(`${bytes} bytes`)
    await using cluster = await startMockCluster({ topics: { orders: 1 } })
    expect(await run(folder, process.execPath, main, cluster.brokers.join())).toBe('GZIP,Snappy,LZ4,ZSTD\n')
  })
})

test('a Next.js standalone server reads and writes every codec, and names a missing library', async () => {
  await run(project, 'env', 'NEXT_TELEMETRY_DISABLED=1', 'npx', '--no', '--', 'next', 'build')
  const folder = newFolder()
  cpSync(join(project, '.next/standalone'), folder, { recursive: true, verbatimSymlinks: true })
  hideProject()

  // Next.js takes port 0 for 3000.
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  const env = { HOSTNAME: '127.0.0.1', PORT: String(port) }
  const server = spawn(process.execPath, ['server.js'], { cwd: folder, env })
  onTestFinished(() => void server.kill('SIGKILL'))
  let printed = ''
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (printed += chunk))
  await expect.poll(() => printed, { timeout: 60_000 }).toContain('Ready')

  await expectService(async (...addresses) => {
    const response = await fetch(`http://127.0.0.1:${port}`, {
      method: 'POST',
      body: JSON.stringify(addresses),
    })
    expect(response.status, printed).toBe(200)
    return response.json()
  })
})
