import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { build, type InputOptions, type OutputOptions, type Plugin } from 'rolldown'
import { embeddedThreads } from './embedded-threads.ts'
import { embeddedZstd } from './embedded-zstd.ts'
import { aliasesTo, DIST, isLibrary, mainFiles, optionalFiles, PACKAGES, ROOT } from './layout.ts'

const SOURCE = join(ROOT, 'packages')
const MAIN_FILES = mainFiles(SOURCE, '.ts')
const ALIASES = aliasesTo(MAIN_FILES)

const common: InputOptions = {
  cwd: ROOT,
  platform: 'node',
  tsconfig: false,
  resolve: { alias: ALIASES },
  transform: { target: 'node20' },
  // Importing a file for its effect alone takes a place in this list.
  treeshake: { moduleSideEffects: (file) => /shared.src.(index|runtime.async-dispose)\.ts$/.test(file) },
  experimental: { attachDebugInfo: 'none' },
  checks: { pluginTimings: false },
}

let builtThreads: Promise<Plugin> | undefined
function threads(): Promise<Plugin> {
  builtThreads ??= embeddedThreads(common)
  return builtThreads
}

/** Valibot is built in, since the parts that are used load faster than the whole library. */
const isLoadedAtRunTime = (specifier: string): boolean => isLibrary(specifier) && specifier !== 'valibot'
const VALIBOT_LICENCE = readFileSync(join(ROOT, 'node_modules/valibot/LICENSE.md'), 'utf8')
const valibotNotice = ({ moduleIds }: { moduleIds: string[] }): string =>
  moduleIds.some((file) => /node_modules.valibot/.test(file))
    ? `/*! This file includes parts of valibot.\n\n${VALIBOT_LICENCE}*/`
    : ''

/** These leave the other entries as imports. Every other one holds all that it uses, in one scope, which is fastest. */
const DEPENDENT_ENTRIES = ['cli', 'vitest']

const entriesStayImports: Plugin = {
  name: 'entries-stay-imports',
  resolveId(specifier, importer = '') {
    const file = specifier[0] === '.' ? join(dirname(importer), specifier) : ALIASES[specifier]
    const name = PACKAGES.find((each) => MAIN_FILES[each] === file)
    return name === undefined || name === 'shared' ? null : { id: `./${name}.cjs`, external: 'absolute' }
  },
}

/** One character beyond Latin-1 makes V8 keep the whole file at two bytes a character. */
const latin1Only: Plugin = {
  name: 'latin1-only',
  generateBundle(_, files) {
    for (const file of Object.values(files))
      if (file.type === 'chunk')
        file.code = file.code.replace(
          /[\u0100-\uffff]/g,
          (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
        )
  },
}

function buildEntry(name: string, file: string, output: OutputOptions): Promise<unknown> {
  return build({
    ...common,
    input: { [name]: file },
    external: isLoadedAtRunTime,
    plugins: [
      embeddedZstd('beside'),
      threads(),
      latin1Only,
      DEPENDENT_ENTRIES.includes(name) && entriesStayImports,
    ],
    // V8 scans the text at every start and keeps it on the heap. Names and lines stay, for stack traces.
    output: { dir: DIST, comments: false, postFooter: valibotNotice, ...output },
  })
}

/** CommonJS for both `require` and `import`, so that they share their classes. Jest and instrumentation need it too. */
export async function buildForNode(): Promise<void> {
  const entries = {
    ...MAIN_FILES,
    ...optionalFiles(SOURCE, '.ts'),
    'client-host': join(SOURCE, 'conformance/src/client-host.ts'),
  }
  for (const [name, file] of Object.entries(entries)) {
    await buildEntry(name, file, {
      format: 'cjs',
      strict: true,
      entryFileNames: '[name].cjs',
      chunkFileNames: `${name}.[name].cjs`,
      // Node scans an imported CommonJS file for its exports, which for a large one costs more than running it.
      codeSplitting: { groups: [{ name: 'code', tags: ['$initial'] }] },
      // Jest cannot run import() without a flag.
      dynamicImportInCjs: false,
      // Plain properties, as a hand-written CommonJS module has, so that a test can replace one.
      esModule: false,
      externalLiveBindings: false,
      generatedCode: { symbols: false },
    })
  }
  // Vitest cannot be required.
  await buildEntry('vitest', join(SOURCE, 'mock-broker/src/vitest.ts'), { entryFileNames: '[name].mjs' })
}

/** ES modules, one for each source file, so that a program's bundler can drop what the program does not use. */
export async function buildForBundlers(): Promise<void> {
  const dir = join(DIST, 'module')
  const commonJsIsCopied: Plugin = {
    name: 'copy-commonjs',
    resolveId(specifier, importer = '') {
      if (!specifier.endsWith('.cjs')) return null
      const file = join(dirname(importer), specifier)
      cpSync(file, join(dir, relative(SOURCE, file)))
      return { id: file, external: 'relative' }
    },
  }
  await build({
    ...common,
    treeshake: { moduleSideEffects: false },
    input: {
      client: join(SOURCE, 'client/src/index.ts'),
      ...optionalFiles(SOURCE, '.ts'),
      kafkajs: join(SOURCE, 'kafkajs/src/for-bundlers.ts'),
      'mock-broker': join(SOURCE, 'mock-broker/src/index.ts'),
    },
    external: isLibrary,
    plugins: [commonJsIsCopied, embeddedZstd('inside'), threads()],
    output: { dir, preserveModules: true, preserveModulesRoot: SOURCE, comments: { jsdoc: false } },
  })
  writeFileSync(join(dir, 'package.json'), '{ "type": "module", "sideEffects": false }\n')
}
