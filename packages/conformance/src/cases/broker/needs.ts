import { type ApiName, OFFSETS_TOPIC } from '@tidemark/shared'
import type { BrokerControls } from '../../probe/controls.ts'
import type { Probe } from '../../probe/probe.ts'

/** What a case, or a part of one, needs beyond the basic APIs in any version. */
export interface Needs {
  /** An API in any version (`true`), or in each of the versions named. */
  apis?: Partial<Record<ApiName, true | number | number[]>>
  /** Broker settings, with the value or the range that keeps the case meaningful and short. */
  settings?: Record<string, string | { min?: number; max?: number }>
  /** The least finalized level of a feature. */
  features?: Record<string, number>
  controls?: (keyof BrokerControls)[]
  /** Leave to create ACLs, which then bind the suite's own login. */
  acls?: true
  /** The least number of nodes. */
  nodes?: number
  /** A state of the cluster that the case itself looks for. */
  state?: string
}

export const READS_OFFSETS_TOPIC = `a readable ${OFFSETS_TOPIC}`

interface Need {
  text: string
  isMet(probe: Probe, controls: BrokerControls): boolean
}

function settingNeed(name: string, wanted: string | { min?: number; max?: number }): Need {
  if (typeof wanted === 'string') {
    return {
      text: `${name}=${wanted}`,
      isMet: ({ target }) => target.settings.get(name)?.toLowerCase() === wanted,
    }
  }
  const { min = -Infinity, max = Infinity } = wanted
  const bounds = [min > -Infinity && ` ≥ ${min}`, max < Infinity && ` ≤ ${max}`].filter(Boolean).join(' and')
  return {
    text: bounds ? `${name}${bounds}` : `a reported ${name}`,
    isMet({ target }) {
      const value = Number(target.settings.get(name))
      return value >= min && value <= max
    },
  }
}

function itemize(needs: Needs): Need[] {
  const { apis = {}, settings = {}, features = {}, controls = [], acls, nodes, state } = needs
  const apiNeeds = Object.entries(apis).flatMap(([name, versions]) =>
    [versions].flat().map(
      (version): Need => ({
        text: version === true ? name : `${name} v${version}`,
        isMet: (probe) => probe.supports(name as ApiName, version === true ? undefined : version),
      }),
    ),
  )
  return [
    ...apiNeeds,
    ...Object.entries(settings).map(([name, wanted]) => settingNeed(name, wanted)),
    ...Object.entries(features).map(
      ([name, level]): Need => ({
        text: `feature ${name} ≥ ${level}`,
        isMet: ({ target }) => (target.features.get(name) ?? 0) >= level,
      }),
    ),
    ...controls.map(
      (name): Need => ({ text: `the ${name} control`, isMet: (_, given) => given[name] !== undefined }),
    ),
    ...(acls ? [{ text: 'the acls option', isMet: (probe: Probe) => probe.target.access.acls }] : []),
    ...(nodes ? [{ text: `${nodes} nodes`, isMet: (probe: Probe) => probe.nodeIds.length >= nodes }] : []),
    ...(state ? [{ text: state, isMet: () => true }] : []),
  ]
}

export function describeNeeds(needs: Needs = {}): string[] {
  return itemize(needs).map(({ text }) => text)
}

/** A sentence fragment that names what the target lacks, or null if it lacks nothing. */
export function unmetNeeds(needs: Needs, probe: Probe, controls: BrokerControls): string | null {
  const missing = itemize(needs).filter((need) => !need.isMet(probe, controls))
  return missing.length === 0 ? null : `needs ${missing.map(({ text }) => text).join(', ')}`
}
