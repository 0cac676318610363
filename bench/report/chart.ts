import type { Result } from '../harness/contest.ts'
import type { Scenario } from '../scenarios/scenario.ts'
import { labelOf, median, short } from './figures.ts'

const WIDTH = 760
const LABEL_WIDTH = 190
const BAR_WIDTH = 490
const ROW = 20

function text(x: number, y: number, content: string, attributes = ''): string {
  const escaped = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
  return `<text x="${x}" y="${y}"${attributes}>${escaped}</text>`
}

function colourOf({ entrant }: Result): string {
  if (entrant === 'tidemark') return '#0b6e99'
  return entrant === 'floor' || entrant === 'java' ? '#cfd4d9' : '#7d8790'
}

/** Bars of records a second, a group for each scenario, all on one scale that starts at zero. */
export function rateChart(title: string, scenarios: readonly Scenario[], results: readonly Result[]): string {
  const groups = scenarios.map((scenario) => ({
    scenario,
    bars: results.flatMap((result) => {
      const rate = result.scenario === scenario.id ? median(result, 'recordsPerSecond') : null
      return rate === null ? [] : { result, rate }
    }),
  }))
  const most = Math.max(...groups.flatMap(({ bars }) => bars.map(({ rate }) => rate)))
  const parts = [text(16, 28, title, ' font-size="16" font-weight="bold"')]
  let y = 36
  for (const { scenario, bars } of groups) {
    y += ROW + 8
    parts.push(text(16, y, scenario.title, ' font-weight="bold"'))
    for (const { result, rate } of bars) {
      y += ROW
      const width = Math.max(1, Math.round((rate / most) * BAR_WIDTH))
      parts.push(
        text(LABEL_WIDTH - 8, y, labelOf(result), ' text-anchor="end"'),
        `<rect x="${LABEL_WIDTH}" y="${y - 12}" width="${width}" height="15" fill="${colourOf(result)}"/>`,
        text(LABEL_WIDTH + width + 6, y, short(rate)),
      )
    }
  }
  const size = `width="${WIDTH}" height="${y + ROW}"`
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${WIDTH} ${y + ROW}" role="img" font-family="sans-serif" font-size="13" fill="#1c2227">`,
    `<title>${title}</title>`,
    `<rect ${size} fill="#fff"/>`,
    ...parts,
    '</svg>\n',
  ].join('\n')
}
