import { startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import type { ChurnSample, ChurnSettings } from './churn-process.ts'
import { launch } from './launch.ts'

const PARTITIONS = 12
const PERIODS = 5
/** How far the last period's median may lie above the second's. The first is warm-up. */
const ALLOWED_GROWTH = { liveMib: 1.5, rssMib: 16, handles: 3, files: 3 }

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN
}

/** Returns the problems found. */
export async function churn(minutes: number): Promise<string[]> {
  await using cluster = await startMockCluster({
    nodes: 3,
    config: { 'default.replication.factor': 3, 'group.consumer.session.timeout.ms': 10_000 },
    topics: { churn: PARTITIONS },
    logger: silentLogger,
  })
  const settings: ChurnSettings = { brokers: cluster.brokers, durationMs: minutes * 60_000 }
  const program = launch('churn-process', settings, settings.durationMs + 120_000)
  let turn = 0
  const disturbing = setInterval(() => {
    const node = 1 + (++turn % 3)
    const group = cluster.group(turn % 8 < 4 ? 'classic' : 'consumer')
    const [member] = group.members()
    if (turn % 4 === 0) void cluster.moveLeader('churn', (turn / 4) % PARTITIONS, node)
    else if (turn % 4 === 1) void group.moveCoordinator(node)
    else if (turn % 4 === 2) cluster.node(node).disconnect()
    else if (member) group.expireMember(member.memberId)
  }, 5000)
  const samples = await program.next<ChurnSample[]>().finally(() => clearInterval(disturbing))
  const { status, stderr } = await program.ended

  const size = samples.length / PERIODS
  const rows = Array.from({ length: PERIODS }, (_, period) => {
    const part = samples.slice(Math.round(period * size), Math.round((period + 1) * size))
    const middle = (name: keyof ChurnSample): number => median(part.map((sample) => sample[name]))
    const { handled = 0, rebalances = 0 } = part.at(-1) ?? {}
    const [liveMib, rssMib, handles, files] = [
      middle('liveMib'),
      middle('rssMib'),
      middle('handles'),
      middle('files'),
    ]
    return { liveMib, rssMib, handles, files, handled, rebalances }
  })
  console.table(rows)
  console.log(
    `${2 * samples.length} members came and went, among ${turn} moves, disconnections and evictions`,
  )
  const [early, late] = [rows[1], rows.at(-1)] as [ChurnSample, ChurnSample]
  const problems = (Object.entries(ALLOWED_GROWTH) as [keyof ChurnSample, number][])
    .filter(([name, allowed]) => !(late[name] - early[name] <= allowed))
    .map(([name]) => `${name} grew from ${early[name]} to ${late[name]}`)
  if (late.handled <= (rows.at(-2)?.handled ?? 0)) problems.push('Nothing was handled in the last period')
  if (status !== 0) problems.push(`The program did not exit by itself: ${status}\n${stderr}`)
  return problems
}
