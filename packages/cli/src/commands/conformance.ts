import type { CaseResult, ConformanceOptions, ConformanceReport, ReportFormat } from '@tidemark/conformance'
import { messageOf, printable, silentLogger } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import {
  addConnectionFlags,
  CONNECTION_FLAG_NAMES,
  type ConnectionFlags,
} from '../cluster/connection-flags.ts'
import { readText } from '../files/text.ts'
import { checkWritable, writeWhole } from '../files/write-file.ts'
import { examples, interval, list, name, wholeNumber } from '../terminal/arguments.ts'
import { isInterruption, UsageError } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import { table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'

interface Flags extends ConnectionFlags {
  mock?: boolean
  acls?: boolean
  client?: string
  clientCommand?: string
  expectedFailures?: string
  restartCommand?: string
  moveLeaderCommand?: string
  moveCoordinatorCommand?: string
  only?: string[]
  except?: string[]
  format?: ReportFormat
  output?: string
  name?: string
  prefix?: string
  concurrency?: number
  caseTimeout?: number
}

interface ListFlags {
  json?: boolean
  clients?: boolean
}

type Target = Pick<ConformanceOptions, 'brokers' | 'acls' | 'controls' | 'tls' | 'sasl' | 'name'>

const FORMAT_OF_EXTENSION: Record<string, ReportFormat> = { json: 'json', xml: 'junit', md: 'markdown' }

const CLIENT_FLAGS = ['client', 'clientCommand']

const controlFlag = (flag: string, help: string): Option =>
  new Option(`--${flag}-command <command>`, help).argParser(name).conflicts(['mock', ...CLIENT_FLAGS])

const jsonFlag = (): Option => new Option('--json', 'the same as --format json').implies({ format: 'json' })

export function addConformance(program: Command, terminal: Terminal): void {
  const command = program
    .command('conformance')
    .summary('check that a broker or a client gets offsets right')
    .description(
      'Runs the broker cases, or with --client the client cases, and exits with 1 if one fails. It uses prefixed names and deletes only what it made.',
    )
    .addOption(new Option('--mock', 'test an embedded mock cluster').conflicts([...CONNECTION_FLAG_NAMES]))
    .option(
      '--client <name|path>',
      'test a client: tidemark, kafkajs, platformatic, confluent, or an adapter module',
      name,
    )
    .addOption(
      new Option('--acls', 'run the AUTH cases, which create ACLs; not as a super user').conflicts(
        CLIENT_FLAGS,
      ),
    )
    .addOption(
      new Option('--client-command <command>', 'test a client in any language, through this adapter program')
        .argParser(name)
        .conflicts('client'),
    )
    .addOption(controlFlag('restart', 'a shell command that restarts the node $NODE_ID'))
    .addOption(controlFlag('move-leader', 'one that makes $NODE_ID lead $PARTITION of $TOPIC'))
    .addOption(controlFlag('move-coordinator', 'one that makes $NODE_ID coordinate $GROUP_ID'))
    .option('--expected-failures <file>', 'a list of the cases that are known to fail', name)
    .option('--only <ids>', 'run these cases or groups, such as COMMIT-08,FETCH', list(name))
    .option('--except <ids>', 'leave these out', list(name))
    .addOption(
      new Option(
        '--format <format>',
        "the report's format (default: by the name of --output, or text)",
      ).choices(['text', 'json', 'junit', 'markdown']),
    )
    .addOption(jsonFlag())
    .option('-o, --output <file>', 'write the report here, and print the text one', name)
    .option('--name <name>', "the target's name in the report", name)
    .option('--prefix <text>', 'start of the topic and group names (default: tidemark-conformance)', name)
    .option('--concurrency <n>', 'cases at once (default: 16, or 8 with --client)', wholeNumber(1, 1000))
    .option('--case-timeout <duration>', 'the limit for one case (default: 5m)', interval)
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples(
        'conformance --mock --output mock.json',
        'conformance --brokers 127.0.0.1:9092 --only COMMIT,FETCH --output broker.json',
        'conformance --mock --client kafkajs',
        'conformance compare mock.json broker.json',
      ),
    )
    .action((flags: Flags) => conformance(flags, terminal))

  command
    .command('list')
    .description('list the cases without running them')
    .option('--json', 'print JSON, with each rule and what it needs')
    .option('--clients', 'list the client cases')
    .addHelpText('after', examples('conformance list'))
    .action((flags: ListFlags) => listCases(flags, terminal))
  command
    .command('settings')
    .description('print the broker settings under which every case can run')
    .addOption(
      new Option('--format <format>', "a properties file, the apache/kafka image's variables, or JSON")
        .choices(['properties', 'env', 'json'])
        .default('properties'),
    )
    .addOption(jsonFlag())
    .addHelpText(
      'after',
      examples('conformance settings >> server.properties', 'conformance settings --format env'),
    )
    .action(({ format }) => printSettings(format, terminal))
  command
    .command('compare')
    .description('compare two JSON reports; exit with 1 if they differ')
    .argument('<left>', 'a report')
    .argument('<right>', 'another')
    .addOption(
      new Option('--format <format>', 'how to print it')
        .choices(['text', 'json', 'markdown'])
        .default('text'),
    )
    .addOption(jsonFlag())
    .addHelpText('after', examples('conformance compare mock.json broker.json --format markdown'))
    .action((left: string, right: string, { format }) => compare(left, right, format, terminal))
}

async function conformance(flags: Flags, terminal: Terminal): Promise<void> {
  const client = flags.clientCommand === undefined ? flags.client : { command: flags.clientCommand }
  const { output, only, except, prefix, concurrency, caseTimeout: caseTimeoutMs } = flags
  // The suite writes to its target, so the environment alone never chooses one.
  if (!flags.mock && (flags.brokers ?? flags.commandConfig) === undefined)
    throw new UsageError('Say what to test: --mock, --brokers or --command-config')
  if (flags.mock && client === undefined && concurrency !== undefined)
    throw new UsageError('--concurrency cannot be used with --mock, whose broker cases run one at a time')
  if (output !== undefined) await checkWritable(output)
  const suite = await import('@tidemark/conformance')
  const cases = client === undefined ? suite.listBrokerCases() : suite.listClientCases()
  const known = new Set(cases.flatMap(({ id }) => [id, id.replace(/-?\d+$/, '')]))
  const unknown = [...(only ?? []), ...(except ?? [])].find((id) => !known.has(id.toUpperCase()))
  if (unknown !== undefined)
    throw new UsageError(
      `No case or group is named "${unknown}". See: tidemark conformance list${client === undefined ? '' : ' --clients'}`,
    )
  const run = (options: ConformanceOptions): Promise<ConformanceReport> =>
    client === undefined ? suite.runConformance(options) : suite.runClientConformance(client, options)

  const expectedFailures = await readExpectedFailures(flags.expectedFailures)
  async function publish(report: ConformanceReport): Promise<void> {
    const format = flags.format ?? FORMAT_OF_EXTENSION[output?.split('.').at(-1) ?? ''] ?? 'text'
    showText(terminal, suite.formatReport(report, output === undefined ? format : 'text'))
    if (output !== undefined) await writeWhole(output, suite.formatReport(report, format))
  }

  let soFar: ConformanceReport | undefined
  const report = await withTarget(flags, terminal, (target) =>
    run({
      ...target,
      name: flags.name ?? target.name,
      only,
      except,
      expectedFailures,
      prefix,
      concurrency,
      caseTimeoutMs,
      signal: terminal.signal,
      onProgress({ result, finished, total, report }) {
        soFar = report
        const { failed } = suite.summarize(report)
        terminal.progress(`${finished} of ${total} cases, ${failed} failed: ${result.id} ${result.title}`)
      },
    }),
  ).catch(async (error: unknown) => {
    if (soFar !== undefined && isInterruption(error, terminal.signal)) await publish(soFar)
    throw error
  })
  await publish(report)
  judge(report, suite.unexpectedResults(report))
}

function judge({ results }: ConformanceReport, unexpected: readonly CaseResult[]): void {
  const failed = unexpected.filter(({ status }) => status === 'failed').length
  if (failed > 0) throw new Error(`${counted(failed, 'case')} failed`)
  if (unexpected.length > 0)
    throw new Error(
      `These pass now, so take them off the expected failures: ${unexpected.map(({ id }) => id).join(', ')}`,
    )
  if (results.every(({ status }) => status === 'skipped'))
    throw new Error('No case could run against this target')
}

async function readExpectedFailures(path: string | undefined): Promise<Record<string, string> | undefined> {
  if (path === undefined) return undefined
  const [{ parseExpectedFailures }, text] = [await import('@tidemark/conformance'), await readText(path)]
  try {
    return parseExpectedFailures(text)
  } catch (error) {
    throw new UsageError(`${path}: ${messageOf(error)}`)
  }
}

async function printSettings(format: 'properties' | 'env' | 'json', terminal: Terminal): Promise<void> {
  const { CONFORMANCE_BROKER_CONFIG: config } = await import('@tidemark/conformance')
  const nameOf = (setting: string): string =>
    format === 'env' ? `KAFKA_${setting.toUpperCase().replaceAll('.', '_')}` : setting
  const lines = Object.entries(config).map(([setting, value]) => `${nameOf(setting)}=${value}`)
  terminal.show(format === 'json' ? [jsonLine(config)] : lines)
}

async function withTarget<T>(
  flags: Flags,
  terminal: Terminal,
  use: (target: Target) => Promise<T>,
): Promise<T> {
  if (!flags.mock)
    return use({
      ...(await remoteTarget(flags, terminal)),
      ...(flags.acls && { acls: true }),
      ...(await controlsOf(flags, terminal)),
    })
  const testsClient = (flags.client ?? flags.clientCommand) !== undefined
  const { CONFORMANCE_BROKER_CONFIG: config, mockControls } = await import('@tidemark/conformance')
  const { startMockCluster } = await import('@tidemark/mock-broker')
  // The cases commit odd offsets on purpose, which the mock would warn of.
  const cluster = await startMockCluster({
    nodes: 3,
    logger: silentLogger,
    ...(!testsClient && {
      strict: true,
      acls: [],
      config: { ...config, 'allow.everyone.if.no.acl.found': true },
    }),
  })
  try {
    if (testsClient) return await use({ brokers: cluster.brokers })
    return await use({
      name: 'Tidemark mock',
      brokers: cluster.brokers,
      acls: true,
      controls: mockControls(cluster),
    })
  } finally {
    await cluster.close()
  }
}

async function controlsOf(flags: Flags, { signal }: Terminal): Promise<Pick<Target, 'controls'>> {
  const {
    restartCommand: restartNode,
    moveLeaderCommand: moveLeader,
    moveCoordinatorCommand: moveCoordinator,
  } = flags
  if ((restartNode ?? moveLeader ?? moveCoordinator) === undefined) return {}
  const { commandControls } = await import('@tidemark/conformance')
  return { controls: commandControls({ restartNode, moveLeader, moveCoordinator, signal }) }
}

async function remoteTarget(flags: Flags, terminal: Terminal): Promise<Target> {
  const { connectionSettings } = await import('../cluster/connection-settings.ts')
  const { brokers, tls, sasl } = await connectionSettings(flags, terminal)
  if (sasl !== undefined && 'tokenEndpoint' in sasl)
    throw new UsageError('The suite cannot ask a token endpoint. Put a token in TIDEMARK_SASL_TOKEN instead')
  if (sasl === undefined || !('token' in sasl)) return { brokers, tls, sasl }
  return {
    brokers,
    tls,
    sasl: { mechanism: 'OAUTHBEARER', token: () => sasl.token({ signal: terminal.signal }) },
  }
}

async function listCases({ json, clients }: ListFlags, terminal: Terminal): Promise<void> {
  const { listBrokerCases, listClientCases } = await import('@tidemark/conformance')
  const cases = clients ? listClientCases() : listBrokerCases()
  if (json) terminal.show([jsonLine(cases)])
  else
    terminal.show(
      table(
        terminal,
        [
          { title: 'ID', cell: ({ id }) => id },
          { title: 'TITLE', cell: ({ title }) => title },
        ],
        cases,
      ),
    )
}

async function compare(
  left: string,
  right: string,
  format: 'text' | 'json' | 'markdown',
  terminal: Terminal,
): Promise<void> {
  const { compareReports, formatComparison, parseReport } = await import('@tidemark/conformance')
  async function read(path: string): Promise<ConformanceReport> {
    const text = await readText(path)
    try {
      return parseReport(text)
    } catch (error) {
      throw new UsageError(`${path}: ${messageOf(error)}`)
    }
  }
  const comparison = compareReports(await read(left), await read(right))
  showText(terminal, format === 'json' ? jsonLine(comparison) : formatComparison(comparison, format))
  const { different, same } = comparison
  if (different.length > 0) throw new Error(`The reports differ in ${counted(different.length, 'case')}`)
  if (same.length === 0) throw new Error('The reports have no case that both ran')
}

function showText(terminal: Terminal, text: string): void {
  terminal.show(text.trimEnd().split('\n').map(printable))
}
