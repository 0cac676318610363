import { readFileSync } from 'node:fs'
import { PassThrough } from 'node:stream'
import { expect, test } from 'vitest'
import { buildProgram } from './program.ts'
import { Terminal } from './terminal/terminal.ts'
import { tidemark, withMock } from './testing/commands.ts'

const manual = readFileSync(new URL('../../../docs/command-line.md', import.meta.url), 'utf8')
const descendants = (command) => command.commands.flatMap((each) => [each, ...descendants(each)])
const pathOf = (command) => (command.parent ? [...pathOf(command.parent), command.name()] : [])

/** The command line with every action removed, so that parsing an example reaches no cluster. */
function inertProgram() {
  const streams = {
    stdout: new PassThrough(),
    stderr: new PassThrough(),
    env: {},
    signal: new AbortController().signal,
  }
  const program = buildProgram(new Terminal(streams))
  for (const command of descendants(program)) command.action(() => undefined)
  return program
}

function expectValidExamples(text) {
  const lines = [...text.matchAll(/^ *tidemark ([^<>|#\n]+)/gm)].map(([, line]) => line.trim())
  expect(lines).not.toEqual([])
  for (const line of lines.filter((each) => !each.startsWith('help')))
    expect(() => inertProgram().parse(line.split(/ +/), { from: 'user' }), line).not.toThrow()
}

test.each(descendants(inertProgram()).map((command) => pathOf(command).join(' ')))(
  '%s has help with valid examples',
  async (path) => {
    const { status, stdout } = await tidemark(`${path} --help`)
    expect(status).toBe(0)
    expectValidExamples(stdout)
  },
)

test('the manual has valid examples and names every flag', () => {
  expectValidExamples(manual)
  const flags = descendants(inertProgram()).flatMap((command) => command.options.map(({ long }) => long))
  expect(flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(manual))).toEqual([])
})

test('the commands and flags match their record', async () => {
  const lines = descendants(inertProgram()).flatMap((command) => {
    const usage = `tidemark ${pathOf(command).join(' ')} ${command.usage()}`
    return [usage, ...command.options.map(({ flags }) => `  ${flags}`)]
  })
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('../../../api/cli.txt')
})

test('prints help without arguments, and its version', async () => {
  expect(await tidemark('')).toMatchObject({ status: 0, stdout: expect.stringContaining('Exit status') })
  expect((await tidemark('--version')).stdout).toMatch(/^\d+\.\d+\.\d+/)
})

test.each([
  ['lga', 'Did you mean lag?'],
  ['lag', 'Name the cluster with --brokers'],
  ['lag --brokers nowhere', '--brokers: "nowhere" is not host:port'],
  ['lag --password=hunter2', "unknown option '--password'\n"],
  ['broker --port 70000', 'from 0 to 65535'],
  ['offsets reset -g g --all-topics --to-earliest --to-latest', 'exactly one of'],
  ['offsets reset -g g --to-earliest', '--topic or --all-topics'],
  ['lag -g g --store file:x', 'add --instance'],
])('%s is a usage error', async (args, message) => {
  expect(await tidemark(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) })
})

test('exits with 3 when the cluster cannot be reached', async () => {
  const { cluster, cli } = await withMock()
  await cluster.node(1).stop()
  expect(await cli('lag')).toMatchObject({ status: 3, stderr: expect.stringContaining(cluster.brokers[0]) })
})

test('colours only a terminal, and not under NO_COLOR', async () => {
  const coloured = async (options) => (await tidemark('conformance list', options)).stdout.includes('\x1b[')
  expect(await coloured({ tty: true })).toBe(true)
  expect(await coloured({ tty: true, env: { NO_COLOR: '1' } })).toBe(false)
  expect(await coloured({})).toBe(false)
})
