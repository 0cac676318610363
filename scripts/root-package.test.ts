import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { ROOT_PACKAGE_PARTS } from './root-package.ts'

const manifest = (folder) =>
  JSON.parse(readFileSync(new URL(`../${folder}/package.json`, import.meta.url), 'utf8'))
const root = manifest('.')
const parts = ROOT_PACKAGE_PARTS.map((name) => manifest(`packages/${name}`))
const namesIn = (manifests, field) =>
  new Set(
    manifests
      .flatMap((each) => Object.keys(each[field] ?? {}))
      .filter((name) => !name.startsWith('@tidemark/')),
  )

it('depends on exactly what its parts depend on', () => {
  expect(namesIn([root], 'dependencies')).toEqual(namesIn(parts, 'dependencies'))
  for (const part of parts) {
    for (const name of namesIn([part], 'dependencies'))
      expect(root.dependencies[name], name).toBe(part.dependencies[name])
  }
})

it("has its parts' optional peers, unless it depends on them", () => {
  const peers = [...namesIn(parts, 'peerDependencies')].filter((name) => !(name in root.dependencies))
  expect(namesIn([root], 'peerDependencies')).toEqual(new Set(peers))
  expect(namesIn([root], 'peerDependenciesMeta')).toEqual(new Set(peers))
})

it('shares one version with its parts', () => {
  expect(new Set(parts.map((part) => part.version))).toEqual(new Set([root.version]))
})
