// What each tarball holds. Libraries are listed once, in the root package.json. A package gets the files that its
// exports lead to, and the libraries that those files name.
import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { DIST, PACKAGES, ROOT } from './layout.ts'

/** The release of kafkajs whose API the drop-in has. Instrumentation and plug-ins look at this version. */
const KAFKAJS_VERSION = '2.2.4'
/** Libraries that come with the `tidemark` command, and that are optional for the other packages. */
const INSTALLED_FOR_THE_COMMAND = ['node-zookeeper-client']

type Manifest = Record<string, unknown> & { name: string; version: string }

export interface Tarball {
  fileName: string
  manifest: Manifest
  /** From a path in the package to the file or folder that goes there. */
  files: Map<string, string>
}

const readManifest = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
const { scripts, devDependencies, packageManager, overrides, ...root } = readManifest(ROOT)
const stringsIn = (text: string): string[] =>
  [...text.matchAll(/["']([@.\w][\w./-]*)["']/g)].map(([, string = '']) => string)

/** The built files that `entries` lead to, and every string in them that could name a package. */
function follow(entries: string[]): { paths: Set<string>; strings: Set<string> } {
  const paths = new Set(entries)
  const strings = new Set<string>()
  for (const path of paths) {
    if (statSync(path).isDirectory()) continue
    // It says which kind of module the files below it are.
    const [folder] = relative(DIST, path).split(/[\\/]/)
    if (folder === 'module' || folder === 'types') paths.add(join(DIST, folder, 'package.json'))
    for (const string of stringsIn(readFileSync(path, 'utf8'))) {
      strings.add(string)
      if (!/^\.\.?\/.*\w$/.test(string)) continue
      const target = join(
        dirname(path),
        path.includes('.d.') ? string.replace(/\.(m?)js$/, '.d.$1ts') : string,
      )
      if (target.startsWith(DIST) && existsSync(target)) paths.add(target)
    }
  }
  return { paths, strings }
}

function partTarball(name: string): Tarball {
  const folder = join(ROOT, 'packages', name)
  const { private: _, dependencies, devDependencies, ...own } = readManifest(folder)
  const entries = stringsIn(JSON.stringify(own.exports)).filter((path) => path.startsWith('./dist/'))
  const { paths, strings } = follow(entries.map((path) => join(ROOT, path)))
  const isNamed = (library: string): boolean =>
    [...strings].some((string) => string === library || string.startsWith(`${library}/`))
  const peers = root.peerDependencies as Record<string, string>
  const libraries = Object.entries({ ...(root.dependencies as object), ...peers }).filter(([each]) =>
    isNamed(each),
  )
  const isOptional = ([library]: [string, string]): boolean =>
    library in peers || (name !== 'cli' && INSTALLED_FOR_THE_COMMAND.includes(library))
  const optional = libraries.filter(isOptional)
  return {
    fileName: `tidemark-${name}-${root.version}.tgz`,
    manifest: {
      ...own,
      license: root.license,
      engines: root.engines,
      dependencies: Object.fromEntries(libraries.filter((library) => !isOptional(library))),
      peerDependencies: Object.fromEntries(optional),
      peerDependenciesMeta: {
        ...Object.fromEntries(optional.map(([library]) => [library, { optional: true }])),
        ...(own.peerDependenciesMeta as object),
      },
    },
    files: new Map([
      ...[...paths].map((path) => [relative(ROOT, path), path] as const),
      ['bin', join(folder, 'bin')],
      ['README.md', join(folder, 'README.md')],
      ['LICENSE', join(ROOT, 'LICENSE')],
    ]),
  }
}

export function listTarballs(): Tarball[] {
  const whole = [...(root.files as string[]).filter((path) => path[0] !== '!'), 'README.md', 'LICENSE']
  const dropIn = partTarball('kafkajs')
  return [
    {
      fileName: `tidemark-${root.version}.tgz`,
      manifest: root as Manifest,
      files: new Map(whole.map((path) => [path, join(ROOT, path)])),
    },
    ...PACKAGES.map(partTarball),
    {
      fileName: `kafkajs-drop-in-${root.version}.tgz`,
      manifest: { ...dropIn.manifest, name: 'kafkajs', version: KAFKAJS_VERSION },
      files: dropIn.files,
    },
  ]
}
