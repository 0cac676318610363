import { execFile } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { build } from 'rolldown'
import { aliasesTo, DIST, isLibrary, mainFiles, optionalFiles, ROOT } from './layout.ts'

const EMITTED = join(ROOT, 'node_modules/.cache/types')

/** Bundles what `tsc` emits, so that the declarations hold only what the public types reach. */
export async function buildDeclarations(): Promise<void> {
  const { dts } = await import('rolldown-plugin-dts')
  rmSync(EMITTED, { recursive: true, force: true })
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc')
  await promisify(execFile)(process.execPath, [tsc, '-p', 'tsconfig.build.json'], { cwd: ROOT })

  const files = mainFiles(EMITTED, '.d.ts')
  const aliases = aliasesTo(files)
  const dir = join(DIST, 'types')
  await build({
    cwd: ROOT,
    input: {
      ...files,
      ...optionalFiles(EMITTED, '.d.ts'),
      vitest: join(EMITTED, 'mock-broker/src/vitest.d.ts'),
    },
    external: isLibrary,
    checks: { pluginTimings: false },
    plugins: [
      { name: 'packages', resolveId: { order: 'pre', handler: (specifier) => aliases[specifier] } },
      dts({ dtsInput: true, tsconfig: false }),
    ],
    output: {
      dir,
      entryFileNames: ({ name }) => (name.startsWith('vitest') ? '[name].d.mts' : '[name].d.ts'),
      chunkFileNames: 'chunk-[name].d.ts',
    },
  })
  writeFileSync(join(dir, 'package.json'), '{ "type": "commonjs" }\n')
}
