// The rules between broker settings, each of which may be legal by itself.
import type { SettingValue } from './setting.ts'

export interface Conflict {
  readonly names: readonly string[]
  readonly message: string
}

type Order = readonly [lower: string, relation: '<' | '<=', upper: string]

function between(prefix: string, setting: string): Order[] {
  return [
    [`${prefix}.min.${setting}`, '<=', `${prefix}.${setting}`],
    [`${prefix}.${setting}`, '<=', `${prefix}.max.${setting}`],
  ]
}

const ORDERS: readonly Order[] = [
  ...['group.consumer', 'group.share', 'group.streams'].flatMap((prefix): Order[] => [
    ...between(prefix, 'heartbeat.interval.ms'),
    ...between(prefix, 'session.timeout.ms'),
    ...between(prefix, 'assignment.interval.ms'),
    [`${prefix}.heartbeat.interval.ms`, '<', `${prefix}.session.timeout.ms`],
  ]),
  ...between('group.share', 'delivery.count.limit'),
  ...between('group.share', 'partition.max.record.locks'),
  ...between('group.share', 'record.lock.duration.ms'),
  ['group.share.max.size', '<=', 'group.share.max.share.sessions'],
  ['group.min.session.timeout.ms', '<=', 'group.max.session.timeout.ms'],
  ['group.streams.num.standby.replicas', '<=', 'group.streams.max.standby.replicas'],
  ['group.streams.num.warmup.replicas', '<=', 'group.streams.max.warmup.replicas'],
  ['group.streams.min.task.offset.interval.ms', '<=', 'group.streams.task.offset.interval.ms'],
  ['replica.fetch.wait.max.ms', '<=', 'replica.socket.timeout.ms'],
  ['replica.fetch.wait.max.ms', '<=', 'replica.lag.time.max.ms'],
]

/** Every rule that the values break. */
export function conflictsIn(config: Readonly<Record<string, SettingValue | null>>): Conflict[] {
  const conflicts: Conflict[] = []
  const number = (name: string): number => Number(config[name])
  const require = (holds: boolean, name: string, rule: string, other?: string): void => {
    if (holds) return
    const tail = other === undefined ? '' : ` "${other}" (${config[other]})`
    conflicts.push({
      names: other === undefined ? [name] : [name, other],
      message: `"${name}" ${rule}${tail}`,
    })
  }
  for (const [lower, relation, upper] of ORDERS) {
    const gap = number(upper) - number(lower)
    const rule = `(${config[lower]}) must ${relation === '<' ? 'be below' : 'not be above'}`
    require(relation === '<' ? gap > 0 : gap >= 0, lower, rule, upper)
  }
  require(number('log.roll.ms') >= 1, 'log.roll.ms', 'must be at least 1')
  require(number('log.roll.jitter.ms') >= 0, 'log.roll.jitter.ms', 'must not be negative')
  require(number('log.retention.ms') !== 0, 'log.retention.ms', 'must be at least 1, or -1 for no limit')
  const [buffer, threads] = ['log.cleaner.dedupe.buffer.size', 'log.cleaner.threads']
  require(Math.floor(number(buffer) / Math.max(1, number(threads))) >
    2 ** 20, buffer, 'must be over 1 MiB for each of', threads)
  const [queued, request] = ['queued.max.request.bytes', 'socket.request.max.bytes']
  require(number(queued) <= 0 || number(queued) >= number(request), queued, 'must not be below', request)
  const [delay, idle] = ['connection.failed.authentication.delay.ms', 'connections.max.idle.ms']
  require(number(idle) < 0 || number(delay) < number(idle), delay, 'must be below', idle)
  const [perIp, overrides] = ['max.connections.per.ip', 'max.connections.per.ip.overrides']
  require(number(perIp) > 0 || config[overrides] !== '', perIp, 'can be 0 only with', overrides)
  return conflicts
}
