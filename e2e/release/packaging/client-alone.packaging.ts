import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { repository, run } from './commands.ts'
import { expectServiceCommand } from './expect-service.ts'
import { newProject, tarball } from './new-project.ts'

let project: string
beforeAll(async () => {
  project = await newProject([tarball('tidemark-client'), 'avsc@5', '@types/node@20'], '@tidemark/')
})

test('the client tarball brings only the libraries that the client uses, and no other part of Tidemark', () => {
  const installed = join(project, 'node_modules/@tidemark')
  expect(readdirSync(installed)).toEqual(['client'])
  const { dependencies, scripts } = JSON.parse(readFileSync(join(installed, 'client/package.json'), 'utf8'))
  expect(scripts).toBeUndefined()
  expect(Object.keys(dependencies)).toEqual([
    '@standard-schema/spec',
    'lru-cache',
    'lz4-napi',
    'msgpackr',
    'snappy',
    'snappyjs',
    'undici',
    'valibot',
  ])
  expect(readdirSync(join(project, 'node_modules'))).not.toContain('node-zookeeper-client')
  const files = readdirSync(join(installed, 'client/dist'), { recursive: true })
  expect(files.filter((file) => /mock-broker|conformance|kafkajs|\bcli\b/.test(file))).toEqual([])
})

test.each([{ flags: [] }, { flags: ['--no-addons'] }])(
  'a service runs on it with the flags $flags',
  ({ flags }) => expectServiceCommand(project, process.execPath, ...flags, 'service-main.mjs'),
)

test('its types compile', async () => {
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node']
  const types = 'node_modules/@tidemark/client/dist/types/client.d.ts'
  expect(await run(project, join(repository, 'node_modules/.bin/tsc'), ...flags, types)).toBe('')
})
