import { existsSync } from 'node:fs'
import { join, posix } from 'node:path'
import { expect, test } from 'vitest'
import { repository } from '../packaging/commands.ts'
import { pages } from './pages.ts'

const prose = (text) => text.replace(/^```.*?^```$/gms, '')
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')
const anchors = new Map(
  pages.map(({ path, text }) => [
    path,
    [...prose(text).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => anchorOf(heading)),
  ]),
)

function linksOf({ path, text }) {
  return [...prose(text).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    from: path,
    to: file === '' ? path : posix.join(posix.dirname(path), file),
    anchor,
  }))
}

test('every link leads to a file and a heading that exist', () => {
  const links = pages.flatMap(linksOf)
  const broken = links.filter(({ to, anchor }) =>
    anchor === undefined ? !existsSync(join(repository, to)) : !anchors.get(to)?.includes(anchor),
  )
  expect(links.length).toBeGreaterThan(pages.length)
  expect(broken).toEqual([])
})

test('the README leads to every page of the manual', () => {
  const linked = new Set(linksOf(pages[0]).map(({ to }) => to))
  expect(
    pages.map(({ path }) => path).filter((path) => path.startsWith('docs/') && !linked.has(path)),
  ).toEqual([])
})
