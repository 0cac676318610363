// The files in api/ record what programs may rely on. Any difference fails this test: if it only
// adds, accept it with `pnpm test -u`; if it removes or narrows, it is a break.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor'
import { expect, onTestFinished, test } from 'vitest'
import { repository } from './commands.ts'

function describeApi(name) {
  const output = mkdtempSync(join(tmpdir(), 'tidemark-api-'))
  onTestFinished(() => rmSync(output, { recursive: true }))
  const projectFolder = repository
  const declarations = join(projectFolder, 'dist/types', `${name}.d.ts`)
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2023',
    strict: true,
    skipLibCheck: true,
    types: ['node'],
  }
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(projectFolder, 'package.json'),
    configObject: {
      projectFolder,
      mainEntryPointFilePath: declarations,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: [declarations] } },
      apiReport: {
        enabled: true,
        includeForgottenExports: true,
        reportFileName: 'report',
        reportFolder: output,
        reportTempFolder: output,
      },
    },
  })
  Extractor.invoke(config, {
    localBuild: true,
    messageCallback: (message) => Object.assign(message, { handled: true }),
  })
  const [, code] = /```ts\n(.*)```/s.exec(readFileSync(join(output, 'report.api.md'), 'utf8'))
  return `${code.replace(/^ *\/\/.*\n/gm, '').trim()}\n`
}

test.each(['client', 'prometheus', 'opentelemetry', 'postgres', 'mock-broker', 'conformance', 'kafkajs'])(
  'the entry point %s matches its record',
  async (name) => {
    const api = describeApi(name)
    expect(api.match(/^.*(?<![\w'-])any(?![\w'-]).*$/gm)).toBeNull()
    await expect(api).toMatchFileSnapshot(join(repository, 'api', `${name}.txt`))
  },
)
