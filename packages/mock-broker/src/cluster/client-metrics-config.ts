// Subscriptions to client metrics. The mock keeps and describes them, and collects no metrics.
import { KafkaError } from '@tidemark/shared'
import { int, listOf, type Setting, type SettingTexts, splitList } from './setting.ts'
import { checkSettings, invalidConfig } from './topic-config.ts'

export const CLIENT_METRICS_SETTINGS: ReadonlyMap<string, Setting> = new Map<string, Setting>([
  ['interval.ms', int(300_000)],
  ['match', listOf('')],
  ['metrics', listOf('')],
])

const SELECTOR =
  /^client_(id|instance_id|software_name|software_version|source_address|source_port)\s*=[^=]+=*$/

/** Throws Kafka's error for a subscription that it refuses. */
export function checkClientMetrics(texts: SettingTexts): void {
  const unknown = [...texts.keys()].find((name) => !CLIENT_METRICS_SETTINGS.has(name))
  if (unknown !== undefined)
    throw new KafkaError('INVALID_REQUEST', `Unknown client metrics config name: ${unknown.slice(0, 200)}`)
  checkSettings('Client metrics', CLIENT_METRICS_SETTINGS, texts)
  const intervalMs = Number(texts.get('interval.ms') ?? 100)
  if (intervalMs < 100 || intervalMs > 3_600_000)
    throw new KafkaError('INVALID_REQUEST', 'Client metrics config "interval.ms" must be from 100 to 3600000')
  if (!splitList(texts.get('match')?.trim() ?? '').every((item) => isSelector(item)))
    throw invalidConfig('Client metrics config "match" must list selectors such as client_id=<pattern>')
}

/** The pattern is only compiled, never run. */
function isSelector(item: string): boolean {
  try {
    // Java's flags in a pattern are not JavaScript's.
    new RegExp(item.slice(item.indexOf('=') + 1).replace(/\(\?[a-z]+\)/g, ''))
    return SELECTOR.test(item)
  } catch {
    return false
  }
}
