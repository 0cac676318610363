// A pattern in biome.imports.jsonc that matches nothing would pass in silence, so each kind of rule is broken once here.
import { spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT } from './build/layout.ts'

const FORBIDDEN = {
  'shared/src/a.ts': '@tidemark/client',
  'client/src/a.ts': '@tidemark/mock-broker',
  'client/src/b.ts': '../../shared/src/index.ts',
  'client/src/c.ts': './testing/world.ts',
  'client/src/cluster/a.ts': '../producer/producer.ts',
  'client/src/async/a.ts': '../cluster/cluster.ts',
  'client/src/consumer/api/a.ts': '../engine/engine.ts',
  'client/src/consumer/engine/a.ts': '../push/task.ts',
  'client/src/consumer/pull/a.ts': '../push/task.ts',
  'client/src/consumer/push/dispatch/a.ts': '../../pull/pull-consumer.ts',
  'mock-broker/src/log/a.ts': '../cluster/topic.ts',
  'cli/src/cycle-a.ts': './cycle-b.ts',
  'cli/src/cycle-b.ts': './cycle-a.ts',
}
const ALLOWED = {
  'kafkajs/src/a.ts': '@tidemark/client',
  'client/src/a.test.ts': '@tidemark/mock-broker',
  'client/src/producer/a.ts': '../cluster/cluster.ts',
  'client/src/consumer/push/a.ts': '../engine/engine.ts',
}

test('the linter refuses cycles and imports that point upwards, and no others', () => {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-imports-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  cpSync(join(ROOT, 'biome.imports.jsonc'), join(folder, 'biome.jsonc'))
  for (const [file, specifier] of Object.entries({ ...FORBIDDEN, ...ALLOWED })) {
    const path = join(folder, 'packages', file)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, `import { a } from '${specifier}'\nexport const b = a\n`)
  }

  const biome = join(ROOT, 'node_modules/@biomejs/biome/bin/biome')
  const { stdout } = spawnSync(process.execPath, [biome, 'lint', '--reporter=github'], {
    cwd: folder,
    encoding: 'utf8',
  })
  const refused = [...stdout.matchAll(/^::error .*?file=.*?packages\/([^,]+)/gm)].map(([, file]) => file)
  expect(refused.sort()).toEqual(Object.keys(FORBIDDEN).sort())
})
