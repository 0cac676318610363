// Keeps the tables of docs/mock-reference.md true to the code. `vitest run -u` on this file rewrites them.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { type Api, apiByKey, apis, MAX_INT32 } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { CAPPED_BY_NODES } from './cluster/broker-config.ts'
import { isDynamic } from './cluster/broker-reconfiguration.ts'
import { BROKER_SETTINGS } from './cluster/broker-settings.ts'
import { formatSetting, LONG_MAX, type Setting, type SettingValue } from './cluster/setting.ts'
import { INHERITED_SETTINGS, TOPIC_SETTINGS } from './cluster/topic-config.ts'
import { startRig } from './testing/wire-rig.ts'

const page = fileURLToPath(new URL('../../../docs/mock-reference.md', import.meta.url))

function table(head: string[], rows: string[][]) {
  const line = (cells: string[]) => `|${cells.map((cell) => (cell === '' ? ' ' : ` ${cell} `)).join('|')}|`
  return [line(head), `${'|---'.repeat(head.length)}|`, ...rows.map(line)].join('\n')
}

async function apiRows() {
  const { apiKeys } = await (await startRig()).send(apis.ApiVersions, {}, { version: 0 })
  return apiKeys.map(({ apiKey, minVersion, maxVersion }) => {
    const { name, minVersion: served } = apiByKey(apiKey) as Api<unknown, unknown>
    const range = `${Math.max(served, minVersion)}-${maxVersion}`.replace(/^(\d+)-\1$/, '$1')
    return [`${apiKey}`, name, minVersion < served ? `${range}, advertised from ${minVersion}` : range]
  })
}

function settingRows() {
  const show = (value: SettingValue | null) =>
    value === null || value === ''
      ? 'none'
      : value === MAX_INT32 || value === LONG_MAX
        ? 'no limit'
        : `\`${formatSetting(value)}\``
  return Object.entries<Setting>(BROKER_SETTINGS).map(([name, { kafka, test: forTests = kafka }]) => [
    `\`${name}\``,
    `${show(forTests)}${CAPPED_BY_NODES.includes(name) ? ' †' : ''}`,
    forTests === kafka ? '' : show(kafka),
    isDynamic(name) ? 'yes' : '',
  ])
}

test('the generated tables of the reference page are current', async () => {
  const generated: Record<string, string> = {
    apis: table(['Key', 'API', 'Versions'], await apiRows()),
    'broker settings': table(
      ['Setting', 'Default', 'With `strict`, if different', 'Can change'],
      settingRows(),
    ),
    'topic settings': table(
      ['Topic setting', 'Its default is'],
      Object.entries(INHERITED_SETTINGS).map((names) => names.map((name) => `\`${name}\``)),
    ),
    'inert settings': `${[...TOPIC_SETTINGS]
      .filter(
        ([name, { internal }]) => !(internal || name in INHERITED_SETTINGS || name.startsWith('errors.')),
      )
      .map(([name]) => name)
      .sort()
      .map((name) => `\`${name}\``)
      .join(',\n')}.`,
  }
  const found: string[] = []
  const current = readFileSync(page, 'utf8').replace(
    /<!-- generated: (.+?) -->.*?<!-- end -->/gs,
    (_all, name) => {
      found.push(name)
      return `<!-- generated: ${name} -->\n\n${generated[name]}\n\n<!-- end -->`
    },
  )
  expect(found).toEqual(Object.keys(generated))
  await expect(current).toMatchFileSnapshot(page)
})
