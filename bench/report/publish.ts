import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../../e2e/support/toolchains.ts'
import type { Result } from '../harness/contest.ts'
import { serviceTables } from './services.ts'

/** Replaces what stands between `<!-- name -->` and `<!-- /name -->`. */
export function replaceSection(page: string, name: string, content: string): string {
  const [opening, closing] = [`<!-- ${name} -->`, `<!-- /${name} -->`]
  const [start, end] = [page.indexOf(opening), page.indexOf(closing)]
  if (start < 0 || end < start) throw new Error(`The page has no section from ${opening} to ${closing}`)
  return `${page.slice(0, start)}${opening}\n\n${content}\n\n${page.slice(end)}`
}

function unpadded(page: string): string {
  return page.replace(/ {2,}\|/g, ' |').replace(/\| -{4,}/g, '| ---')
}

/** Rewrites the figures of docs/performance.md, and leaves the prose around them. */
export function publish(results: readonly Result[], setting: string): void {
  const file = join(ROOT, 'docs/performance.md')
  const content = `${serviceTables(results)}\n\n${setting}`
  writeFileSync(file, unpadded(replaceSection(readFileSync(file, 'utf8'), 'targets', content)))
}
